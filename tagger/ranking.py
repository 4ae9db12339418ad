"""Learning from partly labelled sentences which look-alike spans are the likeliest items.

Items that share a word are hard to tell apart one at a time, with no sure negative. But a mark was
chosen over everything else in its sentence. So a softmax runs over each sentence's candidates: the
pairs of an item and a span that looks like one of the item's marked spans.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import block_diag, csr_matrix

from features.keys import ABSENT, KeyTable
from features.span_templates import Templates, TokenTable
from tagger.spans import all_spans, span_ends, span_numbers
from tagger.weights import Solution, feature_sizes

PENALTY = 2.0
SLOPE, NEUTRAL = 0.3, -0.7  # a candidate's margin is NEUTRAL plus SLOPE times its log odds
_LOOK_WEIGHT = 2.0  # what a span that is no candidate falls short by
_STEPS = 30
_MOST_UNMARKED = 300  # candidates of an item, for each of its marks


class _Item(NamedTuple):
    looks: np.ndarray
    spans: np.ndarray  # its candidates
    is_marked: np.ndarray
    matrix: csr_matrix  # a row for each candidate, and a column for each feature of a marked one
    keys: np.ndarray
    sizes: np.ndarray

    def solution(self, weights: np.ndarray) -> Solution:
        values = np.r_[SLOPE * weights * self.sizes, np.full(len(self.looks), _LOOK_WEIGHT)]
        return Solution(np.r_[self.keys, self.looks], values, NEUTRAL - _LOOK_WEIGHT)


def train_ranking(
    table: TokenTable, templates: Templates, look: Templates, marks: Mapping[int, np.ndarray]
) -> dict[int, Solution]:
    """`marks` has the `span_numbers` of some spans for each label.

    `look` is the one of the `templates` in which spans that look alike agree.
    """
    items = list(_items(table, templates, look, list(marks.values())))
    weights = _softmax(
        block_diag([item.matrix for item in items], "csr"),
        _sentences(table, np.concatenate([item.spans for item in items])),
        np.concatenate([item.is_marked for item in items]),
    )
    by_item = np.split(weights, np.cumsum([len(item.keys) for item in items])[:-1])
    return dict(zip(marks, map(_Item.solution, items, by_item), strict=True))


def _items(
    table: TokenTable, templates: Templates, look: Templates, marks: list[np.ndarray]
) -> Iterator[_Item]:
    every = span_numbers(*all_spans(table.lengths))
    every = every[np.isin(_sentences(table, every), _sentences(table, np.concatenate(marks)))]
    looks = look.keys(table, *span_ends(every))[:, 0]
    order = looks.argsort(kind="stable")
    every, looks = every[order], looks[order]
    random = np.random.default_rng(0)
    for marked in marks:
        own_looks = np.unique(look.keys(table, *span_ends(marked)))
        bounds = looks.searchsorted(own_looks), looks.searchsorted(own_looks, "right")
        alike = np.concatenate([every[low:high] for low, high in zip(*bounds, strict=True)])
        unmarked = random.permutation(np.setdiff1d(alike, marked))[: _MOST_UNMARKED * len(marked)]
        spans = np.r_[marked, unmarked]
        is_marked = np.arange(len(spans)) < len(marked)
        keys, features = templates.keys(table, *span_ends(spans)), KeyTable()
        counts = np.bincount(features.add(keys[is_marked[:, None] & (keys > 0)]))
        sizes = feature_sizes(counts, len(marked))
        columns = features.find(keys.ravel()).reshape(keys.shape)
        rows, columns = np.nonzero(columns != ABSENT)[0], columns[columns != ABSENT]
        matrix = csr_matrix((sizes[columns], (rows, columns)), dtype=np.float32)
        yield _Item(own_looks, spans, is_marked, matrix, features.keys, sizes)


def _sentences(table: TokenTable, spans: np.ndarray) -> np.ndarray:
    return table.lengths.cumsum().searchsorted(span_ends(spans)[0], side="right")


def _softmax(matrix: csr_matrix, sentences: np.ndarray, is_marked: np.ndarray) -> np.ndarray:
    """The weights under which the marked rows are likeliest among their sentences' rows."""
    _, groups = np.unique(sentences, return_inverse=True)
    counts = np.bincount(groups, is_marked)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = (matrix @ weights.astype(np.float32)).astype(float)
        totals = np.full(len(counts), -np.inf)
        np.logaddexp.at(totals, groups, scores)
        logprobs = scores - totals[groups]
        errors = (np.exp(logprobs) * counts[groups] - is_marked).astype(np.float32)
        value = PENALTY / 2 * weights @ weights - logprobs[is_marked].sum()
        return value, PENALTY * weights + errors @ matrix

    start = np.zeros(matrix.shape[1])
    return minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS}).x
