"""Training the sparse tagger: a support vector machine for each item.

There are too many pairs of span and item to train on all, and nearly all are far on the right side
of the margin, where they change nothing. So each round scores the text, gathers the pairs that are
inside the margin, and trains on those.
"""

import random
import warnings
from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from features.keys import KeyTable
from features.span_templates import Templates, TokenTable
from tagger.examples import AUTOMATIC_WEIGHT, Example
from tagger.levels import train_levels
from tagger.ranking import train_ranking
from tagger.spans import Lesson, Negatives, all_spans, lessons, span_ends, span_numbers
from tagger.sparse import LanguagePart, SpanScorer, SparseModel
from tagger.templates import LEVEL_TEMPLATES, LOOK, RANKING_TEMPLATES, SPAN_LOOK, SPAN_TEMPLATES
from tagger.weights import FINE, Solution, Weights, feature_sizes, gathered
from tsg import storage
from tsg.cli import progress

COST = 0.8
RIVAL_WEIGHT = 0.3  # of a span that partial data marks as another item: it may be both
# For each round: how many windows it reads at most, and how many new negatives an item may get.
ROUNDS = ((100, 200), (1000, 300), (8000, 500), (None, 1500), (None, 3000), (None, 3000))
_MARGIN = 0.9
_BATCH = 100


def train_sparse(
    examples: Sequence[Example], base: SparseModel, notify: Callable[[str], None]
) -> SparseModel:
    """`base` lends its word lists and grammar, and nothing that it has learned."""
    parts = {}
    for language in sorted({example.language for example in examples}):
        taught = lessons(example for example in examples if example.language == language)
        if taught:
            random.Random(0).shuffle(taught)
            notify(f"learning from {len(taught):,} sentences in {language}")
            parts[language] = _train_language(taught, base.parts[language])
    return SparseModel(parts)


def _train_language(taught: list[Lesson], base: LanguagePart) -> LanguagePart:
    language, reader = base.language, base.reader
    taught.sort(key=lambda lesson: lesson.example.gis is None)
    batches = [taught[start : start + _BATCH] for start in range(0, len(taught), _BATCH)]
    read = [reader.read([each.window.tokens for each in b]) for b in progress(batches, "batches")]
    table = TokenTable.join([table for table, _ in read])
    levels, level_arrays = train_levels(
        Templates(LEVEL_TEMPLATES[language], reader.facts),
        table,
        [row for _, measures in read for row in measures],
        [lesson.example.level for lesson in taught],
    )
    marked = [lesson for lesson in taught if lesson.example.gis is not None]
    looks = np.split(table.facts[:, reader.facts.index(LOOK)], table.lengths.cumsum())
    negatives = Negatives(marked, [each.tolist() for each in looks])
    templates = Templates(SPAN_TEMPLATES[language], reader.facts)
    miner = _Miner(marked, table, templates, negatives)
    settings = {"labels": negatives.labels, "templates": SPAN_TEMPLATES[language]}
    settings |= {"levels": levels, "level_templates": LEVEL_TEMPLATES[language]}
    arrays = storage.nest("spans", miner.train()._asdict()) | storage.nest("levels", level_arrays)
    if ranking := _ranking(miner, RANKING_TEMPLATES[language], reader.facts):
        settings["ranking_templates"] = RANKING_TEMPLATES[language]
        arrays |= storage.nest("ranking", ranking._asdict())
    arrays["words"] = base.arrays["words"]
    if grammar := getattr(reader, "grammar", None):
        settings["grammar"] = base.settings["grammar"]
        arrays |= storage.nest("grammar", grammar.arrays)
    return LanguagePart(language, settings, arrays)


def _ranking(miner: "_Miner", templates: list[str], facts: Sequence[str]) -> Weights | None:
    """For the items whose marks are mostly in partly labelled sentences, if there are any."""
    marks, ranked = {}, set()
    for label, spans in enumerate(miner.positives):
        numbers = miner.lessons_of(spans)
        is_chosen = ~miner.is_automatic[numbers]
        if is_chosen.any():
            marks[label] = spans[is_chosen]
        if np.mean(is_chosen & miner.is_partial[numbers]) > 0.5:
            ranked.add(label)
    if not ranked:
        return None
    look = Templates([SPAN_LOOK], facts)
    found = train_ranking(miner.table, Templates(templates, facts), look, marks)
    never = Solution(bias=-1)
    return gathered([found[n] if n in ranked else never for n in range(len(miner.labels))], FINE)


class _Miner:
    """Spans are known by their `span_numbers`."""

    def __init__(
        self, taught: list[Lesson], table: TokenTable, templates: Templates, negatives: Negatives
    ) -> None:
        self.lessons, self.table, self.templates = taught, table, templates
        self.negatives, self.labels = negatives, negatives.labels
        self.origins = np.r_[0, table.lengths.cumsum()]
        self.is_automatic = np.array([lesson.example.automatic for lesson in taught], bool)
        self.is_partial = np.array([lesson.example.partial for lesson in taught], bool)
        self.is_complete = ~self.is_automatic & ~self.is_partial
        self.random = np.random.default_rng(0)
        marked: dict[str, list[int]] = {label: [] for label in self.labels}
        for origin, lesson in zip(self.origins.tolist(), taught, strict=False):
            for start, end, label in lesson.spans:
                marked[label].append(span_numbers(origin + start, origin + end - 1))
        self.positives = [np.array(spans) for spans in marked.values()]
        every = np.concatenate([np.empty(0, int), *self.positives])
        self.partly_marked = every[(self.is_partial & ~self.is_automatic)[self.lessons_of(every)]]
        self.doubtful: list[set[int]] = [set() for _ in self.labels]  # unmarked, but may be items

    def train(self) -> Weights:
        solutions = [Solution() for _ in self.labels]
        working = [self._some(spans, 100) for spans in self.positives]
        found = self._first_negatives() if self.labels else []
        for limit, quota in progress([(0, 0), *ROUNDS] if self.labels else [], "rounds"):
            if quota:
                found = self._inside_margin(gathered(solutions), limit, quota)
            for label, spans in enumerate(found):
                if len(new := np.setdiff1d(spans, working[label])) or not quota:
                    solutions[label], working[label] = self._fit(label, np.r_[working[label], new])
        return gathered(solutions)

    def _some(self, spans: np.ndarray, count: int) -> np.ndarray:
        return self.random.permutation(spans)[:count]

    def _first_negatives(self) -> list[np.ndarray]:
        """Spans at random, and spans of other items."""
        ends = all_spans(self.table.lengths[: min(len(self.lessons), 1000)])
        pools = span_numbers(*ends), np.concatenate(self.positives)
        spans = np.unique(np.concatenate([self._some(pool, 100) for pool in pools]))
        return [self._negatives_among(spans, label) for label in range(len(self.labels))]

    def _inside_margin(self, weights: Weights, limit: int | None, quota: int) -> list[np.ndarray]:
        """For each label, the spans that the weights are wrong or unsure about."""
        scorer, count = SpanScorer(self.templates, weights), len(self.labels)
        floors, tally, hits = np.full(count, -_MARGIN), np.zeros(count), []
        starts = self.random.permutation(np.arange(0, len(self.lessons), _BATCH))
        for start in starts[: limit and limit // _BATCH]:
            end = min(start + _BATCH, len(self.lessons))
            low, high = self.origins[start], self.origins[end]
            facts, depths, lengths = self.table
            part = TokenTable(facts[low:high], depths[low:high], lengths[start:end])
            firsts, lasts, labels, scores = scorer.above(part, floors)
            hits.append((span_numbers(low + firsts, low + lasts), labels, scores))
            # An item with doubts enough gets only its worse ones from here on.
            tally += np.bincount(labels[scores < floors[labels] + 0.3], minlength=count)
            floors[tally > 3 * quota] += 0.3
            tally[tally > 3 * quota] = 0
        spans, labels, scores = map(np.concatenate, zip(*hits, strict=True))
        order = np.lexsort((-scores, labels))
        bounds = np.searchsorted(labels[order], np.arange(count + 1))
        found = []
        for label, positives in enumerate(self.positives):
            own = order[bounds[label] : bounds[label + 1]]
            unsure = np.setdiff1d(positives, spans[own][scores[own] > _MARGIN])
            wrong = self._negatives_among(spans[own], label, quota)
            found.append(np.r_[self._some(unsure, quota), wrong])
        return found

    def _negatives_among(self, spans: np.ndarray, label: int, most: int = 1000) -> np.ndarray:
        spans = spans[~np.isin(spans, self.positives[label])]
        numbers = self.lessons_of(spans)
        firsts, lasts = (tokens - self.origins[numbers] for tokens in span_ends(spans))
        name, kept = self.labels[label], []
        places = spans, numbers, firsts, lasts + 1, self.is_complete[numbers]
        for span, number, start, end, is_sure in zip(*(p.tolist() for p in places), strict=True):
            if not is_sure and name in self.negatives.undecided(number, start, end):
                if self.is_automatic[number]:
                    continue
                self.doubtful[label].add(span)
            kept.append(span)
            if len(kept) == most:
                break
        return np.array(kept, np.int64)

    def lessons_of(self, spans: np.ndarray) -> np.ndarray:
        return self.origins.searchsorted(span_ends(spans)[0], side="right") - 1

    def _fit(self, label: int, spans: np.ndarray) -> tuple[Solution, np.ndarray]:
        """Train on some spans, and say which of them are near enough to the margin to keep."""
        keys = self.templates.keys(self.table, *span_ends(spans))
        features = KeyTable()
        columns = features.add(keys.ravel())
        is_positive = np.isin(spans, self.positives[label])
        positives = np.bincount(columns, np.repeat(is_positive, keys.shape[1]))
        negatives = np.bincount(columns) - positives
        # A feature that only a negative or two has would fill the file and teach nothing.
        is_kept = (positives > 0) | (negatives >= 3)
        sizes = feature_sizes(positives, is_positive.sum())
        sizes += (positives == 0) * np.minimum(negatives / 20, 0.5)
        row_starts = np.arange(len(spans) + 1) * keys.shape[1]
        matrix = csr_matrix((sizes[columns], columns, row_starts))[:, is_kept]
        # A span with no features is a negative, so that every item has one.
        matrix.resize(len(spans) + 1, matrix.shape[1])
        targets = np.r_[np.where(is_positive, 1, -1), -1]
        # The dual solver is many times quicker here than the primal ones of classify.linear.
        machine = LinearSVC(C=COST, dual=True, tol=0.1, random_state=0)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            machine.fit(matrix, targets, np.r_[self._weights(label, spans, is_positive), 1])
        values = machine.coef_[0] * sizes[is_kept]
        solution = Solution(features.keys[is_kept], values, machine.intercept_[0])
        return solution, spans[(machine.decision_function(matrix) * targets)[:-1] < 1.25]

    def _weights(self, label: int, spans: np.ndarray, is_positive: np.ndarray) -> np.ndarray:
        """A doubtful span weighs next to nothing, and all of them little more than the marked.

        So they do not hide an item. They rank one that is marked in few of the places that look
        like it, such as a pronoun, below one that is marked wherever it might be.
        """
        numbers = self.lessons_of(spans)
        weights = np.where(self.is_automatic[numbers], AUTOMATIC_WEIGHT, 1.0)
        is_rival = np.isin(spans, self.partly_marked) & ~is_positive
        weights[is_rival] = RIVAL_WEIGHT
        marked, doubtful = len(self.positives[label]), self.doubtful[label]
        weights[np.isin(spans, list(doubtful))] = 1.5 * marked / (len(doubtful) + 40 * marked)
        return weights
