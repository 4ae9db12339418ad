"""The SQL that finds and ranks. Only our own numbers are written into it; words are bound."""

import sqlite3
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from tagger.materials import words
from tagger.materials.schema import ANY_ITEM, sentence_ids

SHOWN_SENTENCES = 3

Forms = tuple[int, ...]  # the ids of items, of which any one will do


class Conditions(NamedTuple):
    items: Sequence[Forms]
    levels: Sequence[int]  # consecutive codes
    phrases: Sequence[words.Phrase]


def page(
    database: sqlite3.Connection, unit: str, wanted: Conditions, offset: int, limit: int
) -> tuple[int, list[int]]:
    """How many sentences or documents match, and the ids of a page of them, the best first."""
    count = f"SELECT total(count) FROM {unit}_counts WHERE level {_in_range(wanted)} AND item "
    sizes = {
        forms: int(database.execute(count + _among(forms)).fetchone()[0])
        for forms in wanted.items or [(ANY_ITEM,)]
    }
    rarest_first = sorted(sizes, key=sizes.__getitem__)
    most = sizes[rarest_first[0]]
    # SQLite keeps the rows of a query that is named twice, so a join is made only once.
    is_join = sum(map(len, sizes)) > 1 or wanted.phrases
    query = f"""
        WITH found (id, merit) AS ({_found(unit, rarest_first, wanted)})
        SELECT {"count(*) FROM found" if is_join else most} UNION ALL
        SELECT * FROM (SELECT id FROM found ORDER BY merit DESC, id LIMIT :limit OFFSET :offset)
    """
    bound = {"limit": min(limit, most), "offset": min(offset, most)}
    rows = database.execute(query, bound | {"words": words.expression(wanted.phrases)})
    total, *ids = (number for (number,) in rows)
    return total, ids


def _found(unit: str, items: Sequence[Forms], wanted: Conditions) -> str:
    """CROSS JOIN keeps our order: the words' matches, and then each item."""
    tables = [f"{unit}_uses AS u{n}" for n in range(len(items))]
    tests = [f"u{n}.item {_among(forms)} AND u{n}.id = u0.id" for n, forms in enumerate(items)]
    tests.append(f"u0.level {_in_range(wanted)}")
    merit = " + ".join(f"u{n}.merit" for n in range(len(items)))
    has_forms = any(len(forms) > 1 for forms in items)
    if wanted.phrases and has_forms:
        # Each match would be looked up once a form. The plus keeps SQLite from doing just that.
        tests.append(f"+u0.id IN (SELECT rowid FROM {unit}_words(:words))")
    elif wanted.phrases:
        tables.insert(0, f"{unit}_words(:words) AS w")
        tests.append("u0.id = w.rowid")
        if unit == "document" and not wanted.items:
            merit = "-w.rank"  # BM25
    rows = f"FROM {' CROSS JOIN '.join(tables)} WHERE {' AND '.join(tests)}"
    if has_forms:  # then a unit has a row for each form that it uses
        return f"SELECT u0.id, max({merit}) {rows} GROUP BY u0.id"
    return f"SELECT u0.id, {merit} {rows}"


def _among(forms: Forms) -> str:
    return f"IN ({', '.join(map(str, forms))})"


def _in_range(wanted: Conditions) -> str:
    return f"BETWEEN {wanted.levels[0]} AND {wanted.levels[-1]}"


def best_sentences(
    database: sqlite3.Connection, document: int, wanted: Conditions
) -> tuple[int, list[int]]:
    """How many of a document's sentences meet any condition, and the ids of a few to show.

    Those few meet as many of the conditions as they can. With no conditions they are the first.
    """
    ids = sentence_ids(document)
    uses = (
        "SELECT id, max(merit) FROM sentence_uses WHERE item {} AND id BETWEEN ? AND ? GROUP BY id"
    )
    has_words = "SELECT rowid, 1 FROM sentence_words(?) WHERE rowid BETWEEN ? AND ?"
    meeting = [dict(database.execute(uses.format(_among(forms)), ids)) for forms in wanted.items]
    for phrase in wanted.phrases:
        meeting.append(dict(database.execute(has_words, (words.expression([phrase]), *ids))))
    if not meeting:
        return 0, list(range(ids[0], ids[0] + SHOWN_SENTENCES))
    met = Counter(sentence for each in meeting for sentence in each)
    merits: Counter[int] = Counter()
    for each in meeting:
        merits.update(each)
    shown: list[int] = []
    unmet = meeting
    while len(shown) < min(SHOWN_SENTENCES, len(met)):
        new = Counter(sentence for each in unmet for sentence in each)
        others = (sentence for sentence in met if sentence not in shown)
        shown.append(max(others, key=lambda each: (new[each], met[each], merits[each])))
        unmet = [each for each in unmet if shown[-1] not in each]
    return len(met), sorted(shown)
