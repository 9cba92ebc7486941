"""Whole processes of ww-spec, timed beside a baseline in the same run."""
