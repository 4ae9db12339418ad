"""Limits that both the library and the commands' help need, before anything heavy is imported."""

DEFAULT_MAX_LENGTH = 200  # tokens in a sentence that is parsed
HIGHEST_MAX_LENGTH = 400  # memory grows with the square of the length
