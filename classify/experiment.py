"""Training and testing classifiers on a task, for several choices of features at once."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from statistics import median_low
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from classify.calibration import Calibration
from classify.classifier import Classifier
from classify.language import are_english
from classify.linear import COSTS, LinearModel, Problem, Scaling
from classify.metrics import Evaluation, Metric, fitting_metrics
from classify.task import Notify, Split, Task, quiet
from features.extractor import Extractor
from features.matrix import Counts, Moments, Vocabulary, describe_failures
from features.registry import CONTROL, WEIGHED_BY_EVIDENCE, Needs, needs_of, resolve
from tsg.errors import InputError
from tsg.files import StrPath

if TYPE_CHECKING:
    from features.ngram_files import LanguageModel
    from tsg.grammar import Grammar

Progress = Callable[[Iterable, str, int], Iterable]

LANGUAGE_SAMPLE = 101  # rows


class Result(NamedTuple):
    """One choice of features. Over folds, dev scores are means and `cost` is the median."""

    features: str
    cost: float
    sweep: list[float]  # the first metric on dev, at each of COSTS
    dev: dict[Metric, float]
    test: Evaluation
    test_scores: np.ndarray  # calibrated, for the task's `test_rows`
    classifier: Classifier
    columns: np.ndarray  # the classifier's, among those of the comparison's counts


@dataclass(frozen=True)
class Comparison:
    task: Task
    metrics: list[Metric]  # the first is the one that chose C
    results: list[Result]
    control: Result
    signature: str
    counts: Counts

    @property
    def best(self) -> Result:
        """The best result on dev."""
        return max(self.results, key=lambda result: result.dev[self.metrics[0]])


def compare(
    task: Task,
    features: Sequence[str],
    *,
    grammar: Grammar | StrPath | None = None,
    language_model: LanguageModel | None = None,
    beam: bool = False,
    svm: bool = False,
    refit: bool = False,
    notify: Notify = quiet,
    progress: Progress = lambda items, unit, total: items,
) -> Comparison:
    """For each of `features`, such as "l,RT,F": sweep C, choose it on dev, and score test once.

    With `refit`, and always over folds, the chosen C is trained again on train and dev together.
    """
    if isinstance(features, str) or not features:
        raise InputError('expected a list of feature choices, such as ["l,RT,F"]')
    everything = ",".join([*features, CONTROL])
    needs = needs_of(resolve(everything))
    if Needs.LANGUAGE_MODEL in needs and language_model is None and task.language_model:
        language_model = task.language_model()
    extractor = Extractor.create(
        everything, grammar, language_model=language_model, beam=beam, reading=task.reading
    )
    if extractor.analyzer.grammar is not None:
        _warn_of_learned_rows(task, extractor.analyzer.grammar, notify)
    counts = Counts(extractor, progress(task.rows, "rows", len(task.rows)))
    if counts.failures:
        notify(describe_failures(counts.failures))

    solver = "ridge" if task.labels.are_ratings else "svm" if svm else "maxent"
    trainer = _Trainer(task, extractor, counts, solver, refit or len(task.splits) > 1)
    choices = list(dict.fromkeys([*features, CONTROL]))
    results = {choice: trainer.run(choice) for choice in progress(choices, "sets", len(choices))}
    ordered = [results[choice] for choice in features]
    return Comparison(task, trainer.metrics, ordered, results[CONTROL], trainer.signature, counts)


class _Fit(NamedTuple):
    """What came of one split."""

    cost: float
    sweep: list[float]
    dev: Evaluation
    calibration: Calibration
    test_scores: np.ndarray


class _Trainer:
    def __init__(
        self, task: Task, extractor: Extractor, counts: Counts, solver: str, refit: bool
    ) -> None:
        self.task = task
        self.extractor = extractor
        self.counts = counts
        self.solver = solver
        self.refit = refit
        self.metrics = fitting_metrics(task.labels, task.gold[task.splits[0].train])
        self.signature = _signature(task, extractor, solver, refit)
        self.english = _is_english(task)
        self._last_moments: tuple[np.ndarray, Moments] | None = None

    def run(self, features: str) -> Result:
        task = self.task
        fits = []
        for split in task.splits:
            fit, model, columns = self._fit(features, split)
            fits.append(fit)
        cost = median_low(fit.cost for fit in fits)
        scores = np.vstack([fit.test_scores for fit in fits])
        calibration = next(fit.calibration for fit in fits if fit.cost == cost)
        if len(fits) > 1:  # the classifier to keep learns from every row
            model, columns = self._train_at(cost, features, np.arange(len(task.rows)))

        rows = task.test_rows
        groups = None if task.groups is None else task.groups[rows]
        classifier = Classifier(
            self._extractor_for(features),
            Vocabulary([self.counts.names[column] for column in columns.tolist()]),
            model,
            calibration,
            task.labels,
            {"features": features, "C": cost, "signature": self.signature, "english": self.english},
        )
        return Result(
            features,
            cost,
            np.mean([fit.sweep for fit in fits], axis=0).tolist(),
            {m: float(np.mean([fit.dev.score(m) for fit in fits])) for m in self.metrics},
            Evaluation(task.labels, task.gold[rows], task.labels.decide(scores), groups),
            scores,
            classifier,
            columns,
        )

    def _fit(self, features: str, split: Split) -> tuple[_Fit, LinearModel, np.ndarray]:
        labels, gold = self.task.labels, self.task.gold[split.dev]
        models, columns = self._sweep(features, split.train, COSTS)
        dev_matrix = self.counts.matrix(split.dev, columns)
        sweep: list[float] = []
        for cost, candidate in zip(COSTS, models, strict=True):
            scores = candidate.scores(dev_matrix)
            evaluation = Evaluation(labels, gold, labels.decide(scores))
            sweep.append(evaluation.score(self.metrics[0]))
            if sweep[-1] > max(sweep[:-1], default=-np.inf):
                best_cost, model, dev, dev_scores = cost, candidate, evaluation, scores
        calibration = Calibration.fit(labels, dev_scores, gold)
        if self.refit:
            model, columns = self._train_at(best_cost, features, np.union1d(split.train, split.dev))
        test_scores = calibration.apply(model.scores(self.counts.matrix(split.test, columns)))
        return _Fit(best_cost, sweep, dev, calibration, test_scores), model, columns

    def _train_at(
        self, cost: float, features: str, rows: np.ndarray
    ) -> tuple[LinearModel, np.ndarray]:
        """Reach `cost` by the same steps as the sweep, so that it means the same."""
        (*_, model), columns = self._sweep(features, rows, COSTS[: COSTS.index(cost) + 1])
        return model, columns

    def _sweep(
        self, features: str, rows: np.ndarray, costs: Sequence[float]
    ) -> tuple[Iterable[LinearModel], np.ndarray]:
        """The models at each cost, and their columns. Only `rows` decide columns and scaling."""
        if self._last_moments is None or self._last_moments[0] is not rows:
            self._last_moments = rows, self.counts.moments(rows)
        moments = self._last_moments[1]
        columns = self.counts.columns(resolve(features), moments.frequency)
        if not len(columns) and features != CONTROL:
            raise InputError(f"the train rows have no features of {features}")
        scaling = Scaling.fit(Moments(*(sums[columns] for sums in moments)), len(rows))
        weighed = [each for each in resolve(features) if each.name in WEIGHED_BY_EVIDENCE]
        if weighed and self.task.labels.are_binary:
            is_high = self.task.gold[rows] == 1
            high = self.counts.moments(rows[is_high]).frequency[columns]
            scaling = scaling.weighed(
                np.isin(columns, self.counts.columns(weighed, moments.frequency)),
                high / (2 * is_high.mean()),
                (moments.frequency[columns] - high) / (2 * (~is_high).mean()),
            )
        targets = self.task.labels.training_targets(self.task.gold[rows])
        problem = Problem(self.counts.blocks(rows, columns), scaling)
        return problem.sweep(targets, self.solver, costs), columns

    def _extractor_for(self, features: str) -> Extractor:
        analyzer = self.extractor.analyzer
        return Extractor.create(
            features,
            analyzer.grammar,
            language_model=analyzer.language_model,
            beam=analyzer.beam,
            reading=self.task.reading,
        )


def _warn_of_learned_rows(task: Task, grammar: Grammar, notify: Notify) -> None:
    rows = [task.rows[row] for row in task.test_rows]
    learned = sum(any(map(grammar.was_trained_on, task.reading.sentences(row))) for row in rows)
    if learned:
        notify(f"warning: the grammar was learned from sentences in {learned:,} test rows")


def _is_english(task: Task) -> bool:
    """Whether the judge should set other languages aside when it applies this task's models."""
    rows = task.rows[:: max(len(task.rows) // LANGUAGE_SAMPLE, 1)]
    return are_english([tokens for row in rows for tokens in task.reading.sentences(row)[:1]])


def _signature(task: Task, extractor: Extractor, solver: str, refit: bool) -> str:
    """All that a score depends on besides its features, in one line to quote with it."""
    analyzer = extractor.analyzer
    fields = {"data": task.digest()[:12], "solver": solver}
    if analyzer.grammar is not None:
        fields["grammar"] = analyzer.grammar.digest[:12]
        fields["parser"] = "beam" if analyzer.beam else "exact"
    if analyzer.language_model is not None:
        content = hashlib.sha256()
        for array in analyzer.language_model.to_arrays().values():
            content.update(array.tobytes())
        fields["lm"] = content.hexdigest()[:12]
    if len(task.splits) > 1:
        fields["folds"] = str(len(task.splits))
    elif refit:
        fields["refit"] = "yes"
    fields["tsgkit"] = version("tsgkit")
    return "|".join(f"{key}:{value}" for key, value in fields.items())
