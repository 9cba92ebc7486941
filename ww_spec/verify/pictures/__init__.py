"""Workflows as pictures. `flow` makes boxes and arrows of one, and each format prints those."""
