"""A comparison as plain text and as JSON."""

from typing import Any

import numpy as np

from classify.experiment import Comparison, Result
from classify.linear import COSTS
from classify.metrics import ACCURACY
from classify.task import Task


def as_records(comparison: Comparison) -> list[dict[str, Any]]:
    """One object for each choice of features. Ratings have no accuracy, so theirs is None."""
    first = comparison.metrics[0]
    records = []
    for result in comparison.results:
        record = {
            "features": result.features,
            "C": result.cost,
            f"dev_{ACCURACY.key}": None,
            f"test_{ACCURACY.key}": None,
            "n_features": len(result.columns),
            "metric": first.key,
        }
        for metric in comparison.metrics:
            record[f"dev_{metric.key}"] = result.dev[metric]
            record[f"test_{metric.key}"] = result.test.score(metric)
        record["test_interval"] = result.test.interval(first)
        record[f"control_{first.key}"] = comparison.control.test.score(first)
        record["p_value"] = result.test.p_value(comparison.control.test, first)
        record["sweep"] = [{"C": c, "dev": s} for c, s in zip(COSTS, result.sweep, strict=True)]
        record["signature"] = comparison.signature
        records.append(record)
    return records


def as_text(comparison: Comparison) -> str:
    first = comparison.metrics[0]
    sweep = [["C", *(f"{cost:g} " for cost in COSTS)]]
    for result in with_control(comparison):
        scores = zip(COSTS, result.sweep, strict=True)
        marked = (first.format(score) + ("*" if c == result.cost else " ") for c, score in scores)
        sweep.append([row_title(comparison, result), *marked])
    return "\n".join(
        [
            describe_task(comparison.task),
            "",
            f"Dev {first.title} at each C (* {describe_choice(comparison.task)})",
            *_aligned(sweep),
            "",
            f"Test {first.title}",
            *_aligned(results_table(comparison)),
            "",
            f"Signature: {comparison.signature}",
        ]
    )


def describe_task(task: Task) -> str:
    if len(task.splits) > 1:
        sizes = f"{len(task.rows):,} rows in {len(task.splits)} folds"
    else:
        parts = task.splits[0]._asdict()
        sizes = ", ".join(f"{len(rows):,} {part}" for part, rows in parts.items()) + " rows"
    classes = task.labels.classes
    if task.labels.are_ratings:
        labels = f"ratings from {task.gold.min():g} to {task.gold.max():g}"
    elif task.labels.are_binary:
        share = np.mean(task.gold)
        labels = f"a high score means {classes[1]!r} ({share:.0%} of rows), not {classes[0]!r}"
    else:
        labels = f"{len(classes)} classes"
    return f"{task.name}: {sizes}; {labels}"


def describe_choice(task: Task) -> str:
    """What the marked C of a sweep is."""
    return "chosen" if len(task.splits) == 1 else "the median of the folds' choices"


def results_table(comparison: Comparison) -> list[list[str]]:
    """A heading, then a row for each choice of features and for the control."""
    first, *others = comparison.metrics
    rivals = {"control": comparison.control}
    if len(comparison.results) > 1:
        rivals["dev's best"] = comparison.best
    table = [
        [
            *("features", "test", "95% interval"),
            *(f"p vs {name}" for name in rivals),
            *(metric.heading for metric in others),
            *("dev", "C", "model size"),
        ]
    ]
    for result in with_control(comparison):
        test = result.test
        table.append(
            [
                row_title(comparison, result),
                first.format(test.score(first)),
                " to ".join(map(first.format, test.interval(first))),
                *(
                    "" if rival is result else _p_value(test.p_value(rival.test, first))
                    for rival in rivals.values()
                ),
                *(metric.format(test.score(metric)) for metric in others),
                first.format(result.dev[first]),
                f"{result.cost:g}",
                f"{len(result.columns):,}",
            ]
        )
    return table


def with_control(comparison: Comparison) -> list[Result]:
    results = [*comparison.results, comparison.control]
    return list({result.features: result for result in results}.values())


def row_title(comparison: Comparison, result: Result) -> str:
    return "bag-of-words control" if result is comparison.control else result.features


def _p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def _aligned(table: list[list[str]]) -> list[str]:
    first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    return [
        "  ".join(["", title.ljust(first), *map(str.rjust, cells, widths)]).rstrip()
        for title, *cells in table
    ]
