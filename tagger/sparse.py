"""The sparse tagger: linear models over span features, one for each language."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from features.keys import KeyTable
from features.span_chinese import ChineseReader
from features.span_english import EnglishReader
from features.span_templates import Templates, TokenTable
from tagger.levels import LevelModel
from tagger.spans import Prediction, Window, all_spans, span_numbers
from tagger.weights import UNITS, Weights
from tsg import storage
from tsg.grammar import restore_grammar
from tsg.jit import inlined, kernel

Reader = EnglishReader | ChineseReader

_SURE_MARGIN = 0.2
_FAINT_MARGIN = -0.9  # most spans score a little below this, which says nothing


class SpanScorer:
    """Scores are margins: a span that surely has a label scores 1 or more, and most -1 or less."""

    def __init__(self, templates: Templates, weights: Weights) -> None:
        self._templates, self._weights, self._features = templates, weights, KeyTable()
        self._features.add(weights.keys)

    def above(self, table: TokenTable, floors: np.ndarray) -> tuple[np.ndarray, ...]:
        """First token, last token, label and score of whatever scores above its label's floor."""
        tokens, (firsts, lasts) = np.arange(len(table.depths)), all_spans(table.lengths)
        of_starts, of_ends, of_spans = (
            self._features.find(keys.ravel()).reshape(keys.shape)
            for keys in (
                self._templates.start_keys(table, tokens),
                self._templates.end_keys(table, tokens),
                self._templates.joint_keys(table, firsts, lasts),
            )
        )
        _, starts, labels, values, bias = self._weights
        unit = UNITS[values.dtype]
        bars = np.clip(np.floor(floors / unit) - bias, -30_000, 30_000).astype(np.int16)
        found = _above(of_starts, of_ends, of_spans, firsts, lasts, starts, labels, values, bars)
        spans, labels, sums = found.T
        return firsts[spans], lasts[spans], labels, (sums + bias[labels]) * unit


class EitherScorer:
    """Scores the chance that any of some scorers is right, so none hides what another finds."""

    def __init__(self, *scorers: SpanScorer) -> None:
        self._scorers = scorers

    def above(self, table: TokenTable, floors: np.ndarray) -> tuple[np.ndarray, ...]:
        found = (each.above(table, np.full(len(floors), _FAINT_MARGIN)) for each in self._scorers)
        firsts, lasts, labels, margins = map(np.concatenate, zip(*found, strict=True))
        pairs = span_numbers(firsts, lasts) * len(floors) + labels
        _, places, groups = np.unique(pairs, return_index=True, return_inverse=True)
        doubts = np.ones(len(places))
        np.multiply.at(doubts, groups, np.maximum(1 - margins, 0) / 2)
        margins = 1 - 2 * doubts
        is_above = margins > floors[labels[places]]
        return *(each[places[is_above]] for each in (firsts, lasts, labels)), margins[is_above]


class LanguagePart:
    """A view of named arrays, whose parts are built when first used."""

    def __init__(self, language: str, settings: dict[str, Any], arrays: storage.Arrays) -> None:
        self.language, self.settings, self.arrays = language, settings, arrays

    @cached_property
    def reader(self) -> Reader:
        words = json.loads(self.arrays["words"].tobytes())
        if self.language == "zh":
            return ChineseReader(words)
        return EnglishReader(words, restore_grammar(self.settings["grammar"], self.arrays))

    @cached_property
    def _scorer(self) -> SpanScorer | EitherScorer:
        def scorer(templates: str, weights: str) -> SpanScorer:
            compiled = Templates(self.settings[templates], self.reader.facts)
            return SpanScorer(compiled, Weights(**storage.part(weights, self.arrays)))

        if "ranking_templates" not in self.settings:  # only partly labelled data gives a ranking
            return scorer("templates", "spans")
        return EitherScorer(scorer("templates", "spans"), scorer("ranking_templates", "ranking"))

    @cached_property
    def _levels(self) -> LevelModel:
        templates = Templates(self.settings["level_templates"], self.reader.facts)
        return LevelModel(self.settings["levels"], templates, storage.part("levels", self.arrays))

    def predict(self, windows: Sequence[Window], threshold: float) -> list[Prediction]:
        table, measures = self.reader.read([window.tokens for window in windows])
        found = [Prediction([], probs) for probs in self._levels.predict(table, measures)]
        names = self.settings["labels"]
        # Under the squared hinge loss, a margin estimates twice the probability less one.
        above = self._scorer.above(table, np.full(len(names), 2 * threshold - 1))
        is_kept = _best_cuts(*above)
        firsts, lasts, labels, margins = (each[is_kept] for each in above)
        ends = np.cumsum(table.lengths)
        numbers = ends.searchsorted(firsts, side="right")
        origins = (ends - table.lengths)[numbers]
        hits = numbers, firsts - origins, lasts - origins + 1, labels, (margins + 1) / 2
        for number, start, end, label, score in zip(*(each.tolist() for each in hits), strict=True):
            found[number].spans.append((start, end, names[label], min(score, 1.0)))
        return found


def _best_cuts(
    firsts: np.ndarray, lasts: np.ndarray, labels: np.ndarray, margins: np.ndarray
) -> np.ndarray:
    """Of an item's spans that share an end, choose the best, and any others that are sure."""
    is_best = np.ones(len(margins), bool)
    for tokens in firsts, lasts:
        _, groups = np.unique(tokens << 32 | labels, return_inverse=True)
        best = np.full(len(margins), -np.inf)
        np.maximum.at(best, groups, margins)
        is_best &= margins == best[groups]
    return is_best | (margins >= _SURE_MARGIN)


class SparseModel:
    def __init__(self, parts: Mapping[str, LanguagePart]) -> None:
        self.parts, self.languages = parts, list(parts)

    def predict(self, windows: Sequence[Window], threshold: float) -> list[Prediction]:
        found = {
            language: iter(part.predict(own, threshold))
            for language, part in self.parts.items()
            if (own := [window for window in windows if window.language == language])
        }
        return [next(found[window.language]) for window in windows]

    def stored(self) -> tuple[dict[str, Any], storage.Arrays]:
        arrays: storage.Arrays = {}
        for language, part in self.parts.items():
            arrays |= storage.nest(language, part.arrays)
        return {"settings": {code: part.settings for code, part in self.parts.items()}}, arrays

    @classmethod
    def restore(cls, header: dict[str, Any], arrays: storage.Arrays) -> SparseModel:
        return cls(
            {
                language: LanguagePart(language, settings, storage.part(language, arrays))
                for language, settings in header["settings"].items()
            }
        )


@inlined
def _add(
    sums: np.ndarray,
    features: np.ndarray,
    starts: np.ndarray,
    labels: np.ndarray,
    values: np.ndarray,
) -> None:
    for feature in features:
        if feature >= 0:
            for cell in range(np.uint32(starts[feature]), np.uint32(starts[feature + 1])):
                sums[labels[cell]] += values[cell]


@kernel
def _above(
    start_features: np.ndarray,
    end_features: np.ndarray,
    joint_features: np.ndarray,
    firsts: np.ndarray,
    lasts: np.ndarray,
    starts: np.ndarray,
    labels: np.ndarray,
    values: np.ndarray,
    bars: np.ndarray,
) -> np.ndarray:
    """Rows of (span, label, sum of weights) for the sums that are above their label's bar."""
    as_first = np.zeros((len(start_features), len(bars)), np.int16)
    as_last = np.zeros_like(as_first)
    for token in range(len(start_features)):
        _add(as_first[token], start_features[token], starts, labels, values)
        _add(as_last[token], end_features[token], starts, labels, values)
    found: list[int | np.int64] = []
    sums = np.empty(len(bars), np.int16)
    for span in range(len(firsts)):
        first, last = as_first[firsts[span]], as_last[lasts[span]]
        for label in range(len(bars)):
            sums[label] = first[label] + last[label]
        _add(sums, joint_features[span], starts, labels, values)
        is_any = False
        for label in range(len(bars)):
            is_any |= sums[label] > bars[label]
        for label in range(len(bars) if is_any else 0):
            if sums[label] > bars[label]:
                found.extend((span, label, np.int64(sums[label])))
    return np.array(found, np.int64).reshape(-1, 3)
