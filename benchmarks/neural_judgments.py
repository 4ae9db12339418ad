"""Show what the feature set SN adds to each measure of the judge, on samples of the data.

Two judges are trained on the same few rows, with SN and without it.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import build_judge, judgment_sets, judgments
from benchmarks.corpora import print_table
from benchmarks.judge_texts import Splits, genres
from classify.classifier import Classifier
from classify.experiment import compare
from classify.task import Split, Task
from features.analysis import Analyzer
from tsg.cli import Arguments, command

JUDGE_STEP = 20  # of the judge's training documents, one in this many is used
TEXT_STEP = 16  # of news and REALEC sentences
BLIMP_STEP = 50
COLA_STEP = 4  # of its training rows


def thinned(task: Task, step: int) -> Task:
    """The task with every `step`th row of train and dev, and all of test."""
    ((train, dev, test),) = task.splits
    parts = train[::step], dev[::step], test
    rows = np.concatenate(parts)
    split = Split(*np.split(np.arange(len(rows)), np.cumsum([len(parts[0]), len(parts[1])])))
    return replace(
        task, rows=[task.rows[row] for row in rows], gold=task.gold[rows], splits=[split]
    )


def judge_lines(
    judge: Classifier, corpora: Path, translations: Path | None
) -> Iterator[judgments.Line]:
    pairs = judgment_sets.blimp(corpora, BLIMP_STEP)
    yield "BLiMP", len(pairs), f"{judgments.pair_wins(judge, pairs).mean():.1f}%"
    yield from judgments.unseen_text(judge, corpora, TEXT_STEP)
    if translations:
        yield from judgments.ranking(judge, judgment_sets.translations(translations))


@command
def main(argv: Arguments) -> None:
    options = judgments.measuring_options("benchmarks.neural_judgments", __doc__)
    options.add_argument("--model", default="distilbert/distilgpt2", metavar="NAME")
    args = options.parse_args(argv)

    def both(features: str) -> list[str]:
        return [features, f"{features},SN={args.model}"]

    texts = {
        name: Splits(
            splits.background, splits.train[::JUDGE_STEP], splits.dev[::JUDGE_STEP], splits.test[:1]
        )
        for name, splits in genres(args.corpora).items()
    }
    task = build_judge.judge_task(texts, Analyzer(beam=True))
    results = compare(task, both(build_judge.FEATURES), beam=True).results
    plain, neural = (
        judge_lines(each.classifier, args.corpora, args.translations) for each in results
    )
    rows: list[tuple] = [(*line, other[-1]) for line, other in zip(plain, neural, strict=True)]
    for title, rated, features in (
        ("GUG test, Pearson r", judgment_sets.gug(args.corpora), judgments.GUG_FEATURES),
        (
            "CoLA dev, MCC",
            thinned(judgment_sets.cola(args.corpora), COLA_STEP),
            judgments.COLA_FEATURES,
        ),
    ):
        rows.append((title, len(rated.test_rows), *judgments.trained_on(rated, both(features))))
    print(f"The judges learned from {len(task.splits[0].train):,} rows.\n")
    print_table(["Measure", "Items", "Without SN", "With SN"], rows)


if __name__ == "__main__":
    main()
