"""Putting tagged documents into an index and taking them out, inside the caller's transaction."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from statistics import fmean
from typing import Any, NamedTuple

from tagger.materials import merit, words
from tagger.materials.documents import Text
from tagger.materials.ledger import FileRecord, drop_unused_identities
from tagger.materials.levels import overall_level
from tagger.materials.schema import (
    ANY_ITEM,
    LEVEL_CODES,
    UNITS,
    dump_profile,
    load_profile,
    sentence_ids,
)
from tagger.profile import Profile

_MERIT_STEPS = 10_000  # whole numbers are smaller to store than floats


class Tagged(NamedTuple):
    text: Text
    profiles: list[Profile]


class _Use(NamedTuple):
    item: int
    id: int
    level: int
    merit: int


def stored_texts(database: sqlite3.Connection, path: str) -> list[Text]:
    query = "SELECT title, text, line FROM documents WHERE path = ? ORDER BY line, id"
    return [Text(*row) for row in database.execute(query, (path,))]


def put_file(database: sqlite3.Connection, record: FileRecord, documents: Sequence[Tagged]) -> None:
    """Documents take over the ids of those that they replace, so that links to them still work."""
    free_ids = iter(drop_file(database, record.path))
    database.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?)", record)
    item_ids = _item_ids(database, documents)
    for (title, text, line), profiles in documents:
        level = overall_level(profile.level for profile in profiles)
        database.execute(
            "INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, ?)",
            (next(free_ids, None), record.path, line, title, level, len(profiles), text),
        )
        [(document,)] = database.execute("SELECT last_insert_rowid()")
        first, _ = sentence_ids(document)
        database.executemany(
            "INSERT INTO sentences VALUES (?, ?)", enumerate(map(dump_profile, profiles), first)
        )
        spelt = [words.indexed(profile.sentence) for profile in profiles]
        for unit, rows in (
            ("sentence", enumerate(spelt, first)),
            ("document", [(document, f" {words.GAP} {words.GAP} ".join(spelt))]),
        ):
            database.executemany(f"INSERT INTO {unit}_words (rowid, words) VALUES (?, ?)", rows)
        for unit, uses in zip(UNITS, _uses(document, level, profiles, item_ids), strict=True):
            database.executemany(f"INSERT INTO {unit}_uses VALUES (?, ?, ?, ?)", uses)
            _count(database, unit, Counter((use.item, use.level) for use in uses), 1)


def drop_file(database: sqlite3.Connection, path: str) -> list[int]:
    """Return the ids of the documents that it had."""
    database.execute("DELETE FROM files WHERE path = ?", (path,))
    documents = sorted(each for (each,) in _take(database, "id", "documents WHERE path = ?", path))
    for document in documents:
        ids = sentence_ids(document)
        rows = _take(database, "profile", "sentences WHERE id BETWEEN ? AND ?", *ids)
        labels = {label for (stored,) in rows for *_, label in load_profile(stored).gis}
        items = [ANY_ITEM, *(_item_id(database, label) for label in labels)]
        for unit, between in zip(UNITS, (ids, (document, document)), strict=True):
            database.execute(f"DELETE FROM {unit}_words WHERE rowid BETWEEN ? AND ?", between)
            uses = f"{unit}_uses WHERE item = ? AND id BETWEEN ? AND ?"
            gone = (_take(database, "item, level", uses, item, *between) for item in items)
            _count(database, unit, Counter(chain.from_iterable(gone)), -1)
    return documents


def erase_traces(database: sqlite3.Connection) -> None:
    """Leave nothing in the file of what was dropped."""
    drop_unused_identities(database)
    # FTS5 keeps the words of deleted rows, and their order, until it merges its parts.
    for unit in UNITS:
        database.execute(f"INSERT INTO {unit}_words ({unit}_words) VALUES ('optimize')")


def _take(database: sqlite3.Connection, columns: str, rows: str, *bound: object) -> list[Any]:
    """Delete rows and return them. Some supported systems' SQLite is too old for RETURNING."""
    taken = database.execute(f"SELECT {columns} FROM {rows}", bound).fetchall()
    database.execute(f"DELETE FROM {rows}", bound)
    return taken


def _item_id(database: sqlite3.Connection, label: str) -> int:
    return database.execute("SELECT id FROM items WHERE label = ?", (label,)).fetchone()[0]


def _item_ids(database: sqlite3.Connection, documents: Sequence[Tagged]) -> dict[str, int]:
    languages = {
        label: profile.language
        for document in documents
        for profile in document.profiles
        for *_, label in profile.gis
    }
    database.executemany("INSERT OR IGNORE INTO items VALUES (NULL, ?, ?)", languages.items())
    return {label: _item_id(database, label) for label in languages}


def _uses(
    document: int, level: str | None, profiles: Sequence[Profile], item_ids: dict[str, int]
) -> Iterator[list[_Use]]:
    """Those of the sentences, and then those of the document."""
    uses, merits = [], defaultdict(list)
    for sentence, profile in enumerate(profiles, sentence_ids(document)[0]):
        code = LEVEL_CODES[profile.level]
        found = {item_ids[label]: value for label, value in merit.sentence_merits(profile).items()}
        for item, value in {ANY_ITEM: merit.readability(profile), **found}.items():
            uses.append(_Use(item, sentence, code, round(value * _MERIT_STEPS)))
            merits[item].append(value)
    yield uses
    overall = {item: merit.document_merit(each, len(profiles)) for item, each in merits.items()}
    overall[ANY_ITEM] = fmean(merits[ANY_ITEM])
    yield [
        _Use(item, document, LEVEL_CODES[level], round(value * _MERIT_STEPS))
        for item, value in overall.items()
    ]


def _count(
    database: sqlite3.Connection, unit: str, uses: Counter[tuple[int, int]], sign: int
) -> None:
    database.executemany(
        f"INSERT INTO {unit}_counts VALUES (?, ?, ?) "
        "ON CONFLICT (item, level) DO UPDATE SET count = count + excluded.count",
        [(item, level, sign * count) for (item, level), count in uses.items()],
    )
