"""The exceptions that the command line prints as one line rather than as a traceback."""


class InputError(ValueError):
    """Something the user can fix: a file, a name, a value. The message is one line."""


class TooLarge(InputError):
    """The work needs more memory than this machine allows. A larger machine could do it."""
