"""From a step as written to its nodes. One module for each kind of step."""
