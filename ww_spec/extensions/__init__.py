"""Extensions: handlers, modes, template values and rule groups, found through pluggy."""
