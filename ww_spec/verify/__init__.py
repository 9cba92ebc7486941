"""Checking workflows without running them. Nothing here starts a process or knows of pytest."""
