"""The error that commands print as one line."""


class InputError(ValueError):
    """Something that the user gave cannot be used; the message names the cause."""
