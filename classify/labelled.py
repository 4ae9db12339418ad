"""A task from the user's own labelled tables."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from classify.labels import Labels, read_labels
from classify.tables import Columns, Example, read_table
from classify.task import Notify, Split, Task, deal, quiet, sentence_key
from features.extractor import Reading
from features.ngram_files import load_language_model
from tsg.errors import InputError
from tsg.files import StrPath, source_name
from tsg.sentences import split_sentences

HELD_OUT_SHARE = 0.15  # for dev, and again for test
SAMPLED_ROWS = 100  # to tell documents from sentences

_PARTS = {"train": "train", "training": "train", "test": "test", "testing": "test"}
_PARTS |= dict.fromkeys(["dev", "devel", "development", "val", "valid", "validation"], "dev")
_TABLE_NAME = re.compile(r"(\w[^.]*)\.(csv|tsv|tab|txt|jsonl?|ndjson)(\.(gz|xz|bz2|zst))?", re.I)


def load_task(
    path: StrPath,
    columns: Columns = Columns(),  # noqa: B008
    *,
    label_kind: str | None = None,
    positive: str | None = None,
    documents: bool | None = None,
    folds: int | None = None,
    tokenized: bool = False,
    seed: int = 0,
    encoding: str = "utf-8",
    notify: Notify = quiet,
) -> Task:
    """Read a folder of train, dev and test tables, or one table to split.

    `label_kind` and `positive` are as in `read_labels`. Rows are taken for `documents`, unless
    that is given, if most hold several sentences.
    """
    is_folder = Path(path).is_dir()
    is_split = is_folder or columns.split is not None
    if folds is not None and (is_split or folds < 2):
        raise InputError("--folds is 2 or more, and needs one table that is not split already")
    if is_folder:
        examples = [
            example._replace(split=part)
            for part, table in _tables(Path(path)).items()
            for example in read_table(table, columns, encoding, notify)
        ]
    else:
        examples = read_table(path, columns, encoding, notify)
    if is_split:
        examples = _in_known_parts(examples, notify)

    places, texts, cells, group_names, parts = zip(*examples, strict=True)
    labels, gold = read_labels(cells, places, label_kind, positive)
    if labels.are_ratings and label_kind is None:
        notify("the labels are taken for ratings; if they name classes, say --labels classes")
    groups = None if columns.group is None else _numbered(group_names)
    splitter = _Splitter(gold, _numbered([sentence_key(text) for text in texts]), groups, seed)
    if is_split:
        splits = [splitter.complete(np.array(parts), notify)]
    else:
        splits = splitter.folds(folds, notify) if folds else [splitter.three_ways(notify)]
    for split in splits:
        _check(split, labels, gold, places, is_only_split=len(splits) == 1)

    if documents is None:
        documents = _are_documents(texts, tokenized)
        if documents:
            notify(
                "the rows are taken for documents; if each is one sentence, say --rows sentences"
            )
    model = None
    if is_folder and (text := min(Path(path).glob("lm.txt*"), default=None)):
        model = partial(load_language_model, text, tokenized=tokenized, encoding=encoding)
    reading = Reading(tokenized, documents, averaged=documents)
    return Task(source_name(path), texts, gold, labels, splits, reading, groups, model)


class _Splitter:
    """Makes splits that keep groups whole, spread the labels, and share no sentence."""

    def __init__(
        self, gold: np.ndarray, sentences: np.ndarray, groups: np.ndarray | None, seed: int
    ) -> None:
        self.gold = gold
        self.sentences = sentences  # the same number for copies of a sentence
        self.groups = groups
        self.random = np.random.default_rng(seed)
        self.rows = np.arange(len(gold))

    def three_ways(self, notify: Notify) -> Split:
        shares = [1 - 2 * HELD_OUT_SHARE, HELD_OUT_SHARE, HELD_OUT_SHARE]
        return self._without_repeats([Split(*self._divide(self.rows, shares))], notify)[0]

    def folds(self, count: int, notify: Notify) -> list[Split]:
        splits = [
            Split(*self._train_and_dev(np.setdiff1d(self.rows, test)), test)
            for test in self._divide(self.rows, [1] * count)
        ]
        return self._without_repeats(splits, notify)

    def complete(self, parts: np.ndarray, notify: Notify) -> Split:
        """The user's own split, with a dev set made if one is lacking."""
        train, dev, test = (np.flatnonzero(parts == part) for part in Split._fields)
        if not len(train) or not len(dev) + len(test):
            raise InputError("there must be train rows, and dev or test rows or both")
        if not len(test):
            notify("there are no test rows, so the dev rows are the test")
            dev, test = test, dev
        if not len(dev):
            notify(f"C is chosen on {HELD_OUT_SHARE:.0%} of the train rows")
            train, dev = self._train_and_dev(train)
        overlaps = {"train and test": (train, test), "train and dev": (train, dev)}
        for pair, (earlier, later) in (overlaps | {"dev and test": (dev, test)}).items():
            for kind, numbers in (("sentence", self.sentences), ("group", self.groups)):
                if numbers is not None and (
                    count := np.isin(numbers[later], numbers[earlier]).sum()
                ):
                    notify(
                        f"warning: the same {kind} is in {pair} for {count:,} of {len(later):,} "
                        "held-out rows, which can flatter the scores"
                    )
        return Split(train, dev, test)

    def _train_and_dev(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        train, dev = self._divide(rows, [1 - HELD_OUT_SHARE, HELD_OUT_SHARE])
        return train, dev

    def _divide(self, rows: np.ndarray, shares: Sequence[float]) -> list[np.ndarray]:
        numbers = self.sentences if self.groups is None else self.groups
        _, units, sizes = np.unique(numbers[rows], return_inverse=True, return_counts=True)
        if len(sizes) < len(shares):
            kind = "different rows" if self.groups is None else "groups"
            raise InputError(f"there are too few {kind} to split: some split would be empty")
        mean_gold = np.bincount(units, self.gold[rows]) / sizes
        parts = deal(sizes.tolist(), shares, self.random, mean_gold)[units]
        return [rows[parts == part] for part in range(len(shares))]

    def _without_repeats(self, splits: list[Split], notify: Notify) -> list[Split]:
        """Two groups can share a sentence; it stays only in the split that is learned from."""

        def unseen(rows: np.ndarray, *earlier: np.ndarray) -> np.ndarray:
            return rows[~np.isin(self.sentences[rows], self.sentences[np.concatenate(earlier)])]

        clean = [Split(a, unseen(b, a), unseen(c, a, b)) for a, b, c in splits]
        if count := sum(len(split.test) for split in splits) - sum(len(s.test) for s in clean):
            notify(f"left out {count:,} test rows that repeat a sentence of another group")
        return clean


def _tables(folder: Path) -> dict[str, Path]:
    """A folder's tables by split: `train.tsv`, `dev.csv.gz`, `in_domain_test.jsonl`."""
    found: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):
        if match := _TABLE_NAME.fullmatch(path.name):
            words = re.findall("[a-z]+", match[1].lower())
            for part in {_PARTS[word] for word in words if word in _PARTS}:
                if found.setdefault(part, path) != path:
                    raise InputError(f"both {found[part]} and {path} could be the {part} table")
    if "train" not in found:
        raise InputError(f"{folder} has no train table, such as train.tsv or train.csv")
    return {part: found[part] for part in Split._fields if part in found}


def _in_known_parts(examples: list[Example], notify: Notify) -> list[Example]:
    kept = [
        example._replace(split=_PARTS[example.split.lower()])
        for example in examples
        if example.split.lower() in _PARTS
    ]
    if not kept:
        raise InputError("no row's split is train, dev or test; is --split-column right?")
    if left_out := len(examples) - len(kept):
        notify(f"left out {left_out:,} rows whose split is not train, dev or test")
    return kept


def _check(
    split: Split, labels: Labels, gold: np.ndarray, places: Sequence[str], is_only_split: bool
) -> None:
    for part, rows in split._asdict().items():
        if not len(rows):
            raise InputError(f"the {part} split is empty")
        if (is_only_split or part == "train") and len(np.unique(gold[rows])) == 1:
            raise InputError(
                f"every row of the {part} split has the label {labels.name(gold[rows[0]])!r}; "
                "it needs two or more"
            )
        if not labels.are_ratings and len(new := rows[~np.isin(gold[rows], gold[split.train])]):
            raise InputError(
                f"{places[new[0]]}: no train row has the label {labels.name(gold[new[0]])!r}"
            )


def _numbered(names: Sequence[str]) -> np.ndarray:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names])


def _are_documents(texts: Sequence[str], tokenized: bool) -> bool:
    sample = texts[:: len(texts) // SAMPLED_ROWS + 1]
    split = str.splitlines if tokenized else split_sentences
    return sum(len(split(text)) > 1 for text in sample) > len(sample) / 2
