"""Finding the header and the wanted columns of a table of labelled text."""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from classify.records import Record, read_records
from tsg.errors import InputError
from tsg.files import StrPath, source_name

MAX_TITLE_ROWS = 20

_USUAL_NAMES = {"text": ("sentence", "text"), "label": ("label",)}


class Columns(NamedTuple):
    """Each is a name in the header, in any case, or a number counted from 1."""

    text: str | int | None = None  # by default, `sentence` or `text`
    label: str | int | None = None  # by default, `label`
    group: str | int | None = None
    split: str | int | None = None


class Example(NamedTuple):
    place: str  # the file and line, for messages
    text: str
    label: str
    group: str = ""
    split: str = ""


def read_table(
    path: StrPath, columns: Columns, encoding: str, notify: Callable[[str], None]
) -> list[Example]:
    """Read the rows of a CSV, TSV or JSON Lines file."""
    name = source_name(path)
    records = read_records(path, encoding)
    if not records:
        raise InputError(f"{name} is empty")
    wanted = {
        role: (str(column).strip(),) if column is not None else _USUAL_NAMES[role]
        for role, column in columns._asdict().items()
        if column is not None or role in _USUAL_NAMES
    }
    if all(choices[0].isdecimal() for choices in wanted.values()):
        header, body = _guess_header(records, int(wanted["label"][0]) - 1)
        if len(body) < len(records):
            notify(f"{name}: the rows before line {body[0].line} are taken for a heading")
    else:
        header, body = _find_header(records, wanted)
    positions = {role: _position(header, role, choices, name) for role, choices in wanted.items()}
    if positions["text"] == positions["label"]:
        raise InputError("--text-column and --label-column name the same column")

    examples = []
    for line, cells in body:
        place = f"{name}, line {line}"
        if cells == header:  # files joined end to end
            continue
        if any(cells[len(header) :]):
            raise InputError(
                f"{place}: {len(cells)} cells where {len(header)} are expected; "
                "a cell that holds the separator must be in double quotes"
            )
        cells = cells + [""] * len(header)
        found = {role: cells[position] for role, position in positions.items()}
        if found.get("group") == "":
            raise InputError(f"{place}: the group is missing")
        if not found["text"] and len(found["label"].split()) > 2:
            raise InputError(f"{place}: the label is missing")
        examples.append(Example(place, **found))

    if empty := [example for example in examples if not example.text]:
        notify(f"left out {len(empty):,} rows with no text, the first at {empty[0].place}")
    if len(empty) == len(examples):
        raise InputError(f"{name} is empty: it has no rows with text")
    return [example for example in examples if example.text]


def _find_header(
    records: list[Record], wanted: dict[str, tuple[str, ...]]
) -> tuple[list[str], list[Record]]:
    """The header is the first row that has the most of the wanted names."""

    def likeness(position: int) -> tuple[int, bool]:
        cells = records[position].cells
        names = sum(bool(_matches(cells, choices)) for choices in wanted.values())
        return names, sum(map(bool, cells)) > 1

    position = max(range(len(records[: MAX_TITLE_ROWS + 1])), key=likeness)
    return records[position].cells, records[position + 1 :]


def _guess_header(records: list[Record], label_position: int) -> tuple[list[str], list[Record]]:
    """With no names to look for, the heading is what comes before the first likely label."""
    width = Counter(len(record.cells) for record in records).most_common(1)[0][0]
    labels = ["".join(record.cells[label_position:][:1]) for record in records]
    counts = Counter(label.casefold() for label in labels)
    first = 0
    for position, record in enumerate(records[: min(MAX_TITLE_ROWS, len(records) - 1)]):
        label = labels[position]
        is_title = sum(map(bool, record.cells)) == 1
        is_header = label and counts[label.casefold()] == 1 and not re.search(r"^\W*\d", label)
        if is_header or is_title:
            first = position + 1
        if not is_title:
            break
    return [""] * width, records[first:]


def _matches(header: list[str], choices: tuple[str, ...]) -> list[int]:
    names = {_plain(choice) for choice in choices if not choice.isdecimal()}
    return [position for position, cell in enumerate(header) if _plain(cell) in names]


def _plain(name: str) -> str:
    return " ".join(name.replace("_", " ").casefold().split())


def _position(header: list[str], role: str, choices: tuple[str, ...], name: str) -> int:
    option = f"--{role}-column"
    if choices[0].isdecimal():
        if not 1 <= int(choices[0]) <= len(header):
            raise InputError(
                f"{name} has columns 1 to {len(header)}, so {option} cannot be {choices[0]}"
            )
        return int(choices[0]) - 1
    positions = _matches(header, choices)
    if len(positions) != 1:
        raise InputError(
            f"{name} has {'more than one' if positions else 'no'} column called "
            f"{' or '.join(map(repr, choices))} in {header!r:.200}; "
            f"give {option} a name, or a number counted from 1"
        )
    return positions[0]
