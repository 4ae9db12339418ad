"""Labelled sentences, and the JSON Lines that hold them."""

import random
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from tagger.languages import LANGUAGES, language_of, read_level
from tsg.errors import InputError
from tsg.files import StrPath, bundled, json_object, read_lines, source_name

Mark = tuple[int, int, str]  # start, one past the end, label

AUTOMATIC_WEIGHT = 0.5  # in training, of a sentence that patterns have marked


class Example(NamedTuple):
    sentence: str
    language: str
    gis: tuple[Mark, ...] | None  # by character; None if only the level is known
    level: str | None = None
    partial: bool = False  # an unmarked span may be an item too
    automatic: bool = False  # marked by patterns: learned from with less weight, and never scored
    passage: str | None = None  # its sentences stay together when data is split


def read_examples(
    paths: Iterable[StrPath], encoding: str = "utf-8", *, partial: bool = False
) -> list[Example]:
    """Read JSON Lines files. With `partial`, every row is taken as partly labelled."""
    examples = []
    for path in paths:
        for number, line in enumerate(read_lines(path, encoding), 1):
            if not line.strip():
                continue
            place = f"{source_name(path)}, line {number}"
            fields = json_object(line.strip(), place, parse_float=_whole_if_it_is)
            try:
                examples.append(_example(fields, partial))
            except InputError as error:
                raise InputError(f"{place}: {error}") from None
    if not examples:
        raise InputError("there is no labelled sentence in the data")
    return examples


def bundled_examples(*parts: str, languages: Iterable[str] = LANGUAGES) -> list[Example]:
    """Some parts of the model-labelled set: train, dev, test, or second (test labelled again)."""
    names = [f"labelled/{language}-{part}.jsonl" for language in languages for part in parts]
    return read_examples(map(bundled, names))


def deal(examples: Sequence[Example], count: int) -> list[list[Example]]:
    """Share examples among `count` folds, with each passage or repeated sentence in one."""
    groups: dict[str, list[Example]] = {}
    group_of: dict[str, str] = {}
    for example in examples:
        name = group_of.setdefault(example.sentence, example.passage or example.sentence)
        groups.setdefault(name, []).append(example)
    shuffled = list(groups.values())
    random.Random(0).shuffle(shuffled)
    shuffled.sort(key=lambda group: group[0].language)
    return [[each for group in shuffled[fold::count] for each in group] for fold in range(count)]


def _whole_if_it_is(written: str) -> int | float:
    """Data frames write 3 as 3.0 in a column that has gaps."""
    number = float(written)
    return int(number) if number.is_integer() else number


def _example(fields: dict[str, Any], partial: bool) -> Example:
    if not isinstance(fields.get("sentence"), str):
        raise InputError('expected an object such as {"sentence": "...", "gis": [[0, 4, "CC"]]}')
    sentence, gis, level = fields["sentence"], fields.get("gis"), fields.get("level")
    level = None if level == "" else level  # an empty cell of a table
    language = fields.get("lang") or language_of(sentence)
    if language not in tuple(LANGUAGES):
        raise InputError(f'"lang" must be en or zh, not {language!r:.40}')
    if gis is None and level is None:
        raise InputError('the sentence has neither "gis" nor a "level"')
    if not isinstance(gis, list | None):
        raise InputError('"gis" must be a list of [start, end, label]')
    return Example(
        sentence,
        language,
        None if gis is None else tuple(sorted({_mark(each, sentence) for each in gis})),
        None if level is None else read_level(level, language),
        partial or fields.get("partial") is True,
        fields.get("automatic") is True,
        None if fields.get("passage") is None else str(fields["passage"]),
    )


def _mark(written: Any, sentence: str) -> Mark:
    match written:
        case [int(start), int(end), str(label) | int(label)] if str(label).strip():
            if not 0 <= start < end <= len(sentence):
                raise InputError(
                    f"the span {written!r:.60} does not fit the sentence's {len(sentence)} "
                    "characters; offsets count from 0, and the end is one past the last"
                )
            text = sentence[start:end]
            if text.isspace():
                raise InputError(f"the span {written!r:.60} holds only white space")
            return end - len(text.lstrip()), start + len(text.rstrip()), str(label).strip()
    raise InputError(f"expected [start, end, label], not {written!r:.60}")
