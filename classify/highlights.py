"""What a classifier learned and where it fails: its strongest features and worst mistakes."""

from typing import NamedTuple

import numpy as np

from classify.calibration import probabilities
from classify.experiment import Comparison, Result
from classify.task import Task

FRAGMENT_SETS = ("RT", "RP")  # whose features can be drawn as trees
MAX_CLASSES = 12
EXAMPLE_CONTEXT = 10  # tokens on each side
EXAMPLE_LENGTH = 70  # characters; an example near this is long enough to read and quick to take in


class Example(NamedTuple):
    """A stretch of a training sentence, cut at the feature's span."""

    before: str
    span: str
    after: str


class Feature(NamedTuple):
    name: str
    fragment: str | None
    weight: float
    example: Example | None


class Section(NamedTuple):
    """The strongest features of one kind, for each class or each end of a rating."""

    title: str
    sides: dict[str, list[Feature]]


class Mistake(NamedTuple):
    text: str
    gold: str
    predicted: str
    probability: float | None


def strongest_features(comparison: Comparison, result: Result, count: int) -> list[Section]:
    """The highest weights among big fragments, depth-one rules and all other features."""
    task, classifier = comparison.task, result.classifier
    names = classifier.vocabulary.names
    # As the solver saw them, so that a score's weight and a count's can be compared.
    weights = classifier.model.weights * classifier.model.scaling.scale[:, None]
    if weights.shape[1] == 1:
        weights = np.hstack([-weights, weights])
    titles = task.labels.classes or ("lower ratings", "higher ratings")
    sides = list(range(len(titles)))[::-1] if len(titles) == 2 else range(len(titles))[:MAX_CLASSES]

    kinds = np.array([_kind(name) for name in names], int)
    chosen = {}
    for kind, title in enumerate(["Fragments", "Depth-one rules", "Other features"]):
        columns = np.flatnonzero(kinds == kind)
        for side in sides if len(columns) else ():
            top = columns[np.argsort(-weights[columns, side], kind="stable")[:count]]
            chosen[title, side] = top[weights[top, side] > 0]

    shown = np.unique(np.concatenate([np.empty(0, int), *chosen.values()]))
    train = task.splits[0].train
    occurrences = comparison.counts.matrix(train, result.columns[shown]).tocsc()
    misfit = np.array([abs(len(task.text(row)) - EXAMPLE_LENGTH) for row in range(len(task.rows))])
    classes = task.gold > task.gold.mean() if task.labels.are_ratings else task.gold

    def feature(column: int, side: int) -> Feature:
        rows = train[occurrences[:, np.searchsorted(shown, column)].indices]
        rows = rows[classes[rows] == side]
        name = names[column]
        example = None
        if len(rows):
            row = rows[misfit[rows].argmin()]
            misfit[row] += EXAMPLE_LENGTH  # so that the next feature shows another
            example = _example(task, result, row, name)
        return Feature(name, _fragment(name), float(weights[column, side]), example)

    sections: dict[str, Section] = {}
    for (title, side), columns in chosen.items():
        section = sections.setdefault(title, Section(title, {}))
        section.sides[titles[side]] = [feature(column, side) for column in columns]
    return list(sections.values())


def worst_mistakes(task: Task, result: Result, count: int) -> list[Mistake]:
    """The wrong test answers given most confidently, or the ratings furthest off."""
    rows, labels = task.test_rows, task.labels
    gold, predicted = task.gold[rows], labels.decide(result.test_scores)
    if labels.are_ratings:
        badness = np.abs(gold - predicted)
    else:
        badness = probabilities(result.test_scores).max(axis=1) * (gold != predicted)
    return [
        Mistake(
            task.text(rows[i]),
            labels.name(gold[i]),
            labels.name(predicted[i]),
            None if labels.are_ratings else float(badness[i]),
        )
        for i in np.argsort(-badness, kind="stable")[:count]
        if badness[i] > 0
    ]


def _fragment(name: str) -> str | None:
    set_name, _, event = name.partition(":")
    return event if set_name in FRAGMENT_SETS else None


def _kind(name: str) -> int:
    if (fragment := _fragment(name)) is None:
        return 2
    return int(fragment.count("(") == 1)


def _example(task: Task, result: Result, row: int, name: str) -> Example:
    extractor = result.classifier.extractor
    feature_set = next(each for each in extractor.sets if name.startswith(each.prefix))
    event_name = name.removeprefix(feature_set.prefix)
    batch = extractor.analyzer.analyze(task.reading.sentences(task.rows[row]))
    events = feature_set.count(batch)
    is_wanted = np.array([candidate == event_name for candidate in events.names])
    event = np.flatnonzero(is_wanted[events.name_ids])[0]
    tokens = batch.tokens[events.sentences[event]]
    start, end = int(events.starts[event]), int(events.ends[event])
    before = ["…"] * (start > EXAMPLE_CONTEXT) + tokens[:start][-EXAMPLE_CONTEXT:]
    after = tokens[end:][:EXAMPLE_CONTEXT] + ["…"] * (len(tokens) - end > EXAMPLE_CONTEXT)
    return Example(" ".join(before), " ".join(tokens[start:end]), " ".join(after))
