"""The one exception that the command line prints as a line rather than as a traceback."""


class InputError(ValueError):
    """Something the user can mend: a file, a name, a value. The message is one line."""
