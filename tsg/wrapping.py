"""Telling the line breaks of an editor's wrapping from those that end a heading or a list item."""

import re
from unicodedata import east_asian_width

_WRAPPED_WIDTHS = range(45, 101)  # in columns
_OPEN_END = re.compile(r"(?:[,，、]|\b(?:an?|the|and|or|of|to|in|with|Mrs?\.|Dr\.))\s*\Z")
_LIST_ITEM = re.compile(r"\s*(?:[-*•]|\d+[.)]|\w+:)\s")


def runs_on(line: str, following: str) -> bool:
    """Whether a sentence may go on from one line to the next."""
    if not line.strip() or not following.strip() or _LIST_ITEM.match(following):
        return False
    if following.lstrip()[0].islower() or _OPEN_END.search(line[-20:]):
        return True
    shown = line.rstrip()[: _WRAPPED_WIDTHS.stop]
    return sum(1 + (east_asian_width(each) in ("W", "F")) for each in shown) in _WRAPPED_WIDTHS
