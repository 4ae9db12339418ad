"""The judge's input: lines, paragraphs or JSON Lines documents, each kept as it was written."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from tsg.errors import InputError
from tsg.files import BOM, json_object, read_lines, source_name
from tsg.wrapping import runs_on

MAX_WRAPPED_LINES = 200

_FINISHED = re.compile(r"[.?!:…。][\"'”’)\]]*\s*\Z")


class Passage(NamedTuple):
    file: str
    line: int  # where it starts
    raw: str  # with its line end, and the byte order mark of a file that has one
    text: str  # what is judged


def lines(paths: Iterable[str], encoding: str) -> Iterator[Passage]:
    for path in paths:
        for number, raw in enumerate(read_lines(path, encoding, verbatim=True), 1):
            text = raw.removeprefix(BOM).rstrip("\r\n")
            yield Passage(source_name(path), number, raw, text)


def unwrapped(passages: Iterable[Passage]) -> Iterator[Passage]:
    """Join a line to the next where it stops in mid-sentence and looks wrapped."""
    held: Passage | None = None
    last_line = ""
    for passage in passages:
        is_wrapped, last_line = runs_on(last_line, passage.text), passage.text
        is_open = not _FINISHED.search(passage.text)
        if (
            held
            and is_wrapped
            and 0 < passage.line - held.line < MAX_WRAPPED_LINES
            and passage.line > 1
        ):
            text = held.raw.removeprefix(BOM) + passage.text
            passage = held._replace(raw=held.raw + passage.raw, text=text)
        elif held:
            yield held
        held = passage if is_open else None
        if not is_open:
            yield passage
    if held:
        yield held


def documents(passages: Iterable[Passage], field: str, reserved: str | None) -> Iterator[Passage]:
    """Take each line's text from a field of its JSON object, which must lack the field `reserved`.

    The first object must have the field. In a later one, a missing or null field is empty text.
    """
    is_first = True
    for passage in passages:
        if not passage.text.strip():
            yield passage
            continue
        place = f"{passage.file}, line {passage.line}"
        fields = json_object(passage.text, place, parse_int=float)  # an int may be too long
        if is_first and field not in fields:
            raise InputError(f"{place}: no field {field!r}; there are {', '.join(fields)[:200]}")
        if reserved in fields:
            raise InputError(
                f"{place}: the field {reserved!r} is taken; name another with --score-field"
            )
        text, is_first = fields.get(field), False
        if not isinstance(text, str | None):
            raise InputError(f"{place}: the field {field!r} holds {text!r:.40}, not text")
        yield passage._replace(text=text or "")


def with_field(raw: str, name: str, value: Any) -> str:
    """A JSON object's line with one more field, and not a character changed besides."""
    body, brace, end = raw.rpartition("}")
    if not brace:  # a blank line
        return raw
    comma = "" if body.rstrip().endswith("{") else ", "
    return f"{body}{comma}{json.dumps(name)}: {json.dumps(value, ensure_ascii=False)}}}{end}"


def end_to_end(raw_lines: Iterable[str]) -> Iterator[str]:
    """Lines of several files as those of one, which has a line end between any two."""
    previous = None
    for raw in raw_lines:
        if previous is not None and not previous.endswith(("\n", "\r")):
            yield "\n"
        yield raw
        previous = raw
