"""Measure the tagger on people's labels.

allset     Chinese spans. Trains on nine tenths of the sentences, as partly labelled.
particles  STREUSLE's particle verbs, found by the bundled tagger.
levels     CEFR-SP. Trains on its train part, unless --bundled.
"""

import json
from collections import Counter
from collections.abc import Sequence
from heapq import nlargest
from pathlib import Path

from sklearn.metrics import f1_score

from benchmarks import profiling_sets
from benchmarks.corpora import benchmark_options, print_table
from benchmarks.tagger_tables import add_settings, settings_of
from tagger.examples import Example, deal, read_examples
from tagger.languages import RANKS, SCALES
from tagger.tagging import Tagger
from tagger.text import Sentence
from tagger.training import Settings, train
from tsg.cli import Arguments, command, note
from tsg.files import read_lines

MOST_SPANS = 3  # that may be predicted for a sentence of AllSet


def allset(corpora: Path, part: str, settings: Settings) -> None:
    # A sentence that illustrates two items is one row, and its level is its item's, not its own.
    marks: dict[str, set] = {}
    for row in map(json.loads, read_lines(corpora / "profiling/spans/zh-allset/allset.jsonl")):
        marks.setdefault(row["sentence"], set()).update(map(tuple, row["gis"]))
    rows = [Example(text, "zh", tuple(sorted(gis)), partial=True) for text, gis in marks.items()]
    folds = deal(rows, 10)
    scored, *taught = folds if part == "test" else folds[1:]
    tagger = train([row for fold in taught for row in fold], settings, notify=note)
    tagger.threshold = 0.001
    profiles = tagger.profiles(Sentence(row.sentence, "zh", 0) for row in scored)
    right, marked = 0, sum(len(row.gis) for row in scored)
    for row, profile in zip(scored, profiles, strict=True):
        best = nlargest(MOST_SPANS, zip(profile.scores, profile.gis, strict=True))
        right += sum(mark in row.gis for _, mark in best)
    header = ["Sentences", "Marked spans", "% found"]
    print_table(header, [[len(scored), marked, 100 * right / marked]])


def particles(corpora: Path) -> None:
    """Nothing is trained on STREUSLE or chosen by it, so its two small parts are pooled."""
    examples = read_examples(sorted((corpora / "profiling/spans/en-streusle").glob("*.jsonl")))
    gold, found = set(), set()
    for number, (example, marks, _) in enumerate(Tagger.load().answers(examples)):
        # By the verb's place, since our spans take in the preposition of "run out of".
        gold |= {(number, start) for start, _, label in example.gis if ".VPC" in label}
        found |= {(number, start) for start, _, label in marks if label.startswith("PHV.")}
    right = len(gold & found)
    header = ["Marked", "Found", "Precision", "Recall"]
    print_table(
        header, [[len(gold), len(found), 100 * right / len(found), 100 * right / len(gold)]]
    )


def levels(corpora: Path, part: str, settings: Settings | None) -> None:
    taught = profiling_sets.level_examples(profiling_sets.cefr_sp(corpora, "train"))
    if settings and settings.encoder != "sparse":  # an epoch reads a sentence once, raters in turn
        taught = taught[::4] + taught[3::4]
    tagger = train(taught, settings, validation=[], notify=note) if settings else Tagger.load()
    rows = []
    for split in dict.fromkeys(["dev", part]):
        rated = profiling_sets.cefr_sp(corpora, split)
        guesses = [each.level for each in tagger.profiles(Sentence(r[0], "en", 0) for r in rated)]
        gold = nearest_gold([levels for _, *levels in rated], guesses)
        scores = f1_score(gold, guesses, labels=SCALES["en"], average=None)
        rows.append([split, len(rated), *(f"{score:.3f}" for score in (*scores, scores.mean()))])
    print_table(["Part", "Sentences", *SCALES["en"], "Macro F1"], rows)


def nearest_gold(ratings: Sequence[Sequence[str]], guesses: Sequence[str]) -> list[str]:
    """Arase et al. accept either rater's level.

    A wrong guess counts against the lower ratings or the higher, whichever it agrees with more.
    """
    pairs = [sorted(pair, key=RANKS.get) for pair in ratings]
    hits = Counter(
        side
        for pair, guess in zip(pairs, guesses, strict=True)
        for side in (0, 1)
        if pair[side] == guess
    )
    side = int(hits[1] > hits[0])
    return [g if g in pair else pair[side] for pair, g in zip(pairs, guesses, strict=True)]


@command
def main(argv: Arguments) -> None:
    options = benchmark_options("benchmarks.tagger_people", __doc__)
    options.add_argument("measure", choices=["allset", "particles", "levels"])
    options.add_argument("--bundled", action="store_true", help="score the bundled tagger")
    add_settings(options)
    given = options.parse_args(argv)
    if given.measure == "allset":
        allset(given.corpora, given.part, settings_of(given))
    elif given.measure == "particles":
        particles(given.corpora)
    else:
        levels(given.corpora, given.part, None if given.bundled else settings_of(given))


if __name__ == "__main__":
    main()
