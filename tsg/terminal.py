"""Showing users' text on a terminal."""

import re
from collections.abc import Iterable

RESET = "\x1b[0m"

_CONTROL = re.compile(r"\r\n|[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def one_line(text: str) -> str:
    """Text that can neither break its row nor send commands to a terminal."""
    return _CONTROL.sub(" ", text)


def marked_line(pieces: Iterable[tuple[str, bool]], style: str | None) -> str:
    """Join (text, whether it is marked), with marks in an ANSI `style`, or else in `[[ ]]`."""
    opening, closing = (style, RESET) if style else ("[[", "]]")
    return "".join(
        f"{opening}{one_line(text)}{closing}" if is_marked else one_line(text)
        for text, is_marked in pieces
    )
