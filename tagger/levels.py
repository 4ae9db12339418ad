"""The sparse tagger's reading levels: a ridge regression, and each level's share of its score."""

from collections.abc import Sequence

import numpy as np

from features.keys import KeyTable
from features.span_templates import Templates, TokenTable
from tagger.languages import RANKS
from tsg import storage

_COST = 0.004
_FOLDS = 4
_PRIOR_POWER = 0.35  # how far a level's frequency in training counts in its favour


class LevelModel:
    def __init__(self, levels: list[str], templates: Templates, arrays: storage.Arrays) -> None:
        self._levels, self._templates, self._arrays = levels, templates, arrays
        self._features = KeyTable()
        if levels:
            self._features.add(arrays["keys"])
            self._weights = np.pad(arrays["weights"], (0, 1))  # an absent feature, -1, weighs 0

    def predict(self, table: TokenTable, measures: list[list[float]]) -> list[dict[str, float]]:
        if not self._levels:
            return [{} for _ in measures]
        keys = self._templates.start_keys(table, np.arange(len(table.depths)))
        features = self._features.find(keys.ravel()).reshape(keys.shape)
        by_token = self._weights[features].sum(1)
        starts = np.cumsum(table.lengths) - table.lengths
        scores = np.add.reduceat(by_token, starts) * _shares(table)
        scores += np.array(measures) @ self._arrays["measure_weights"]
        logits = np.outer(scores, self._arrays["slopes"]) + self._arrays["offsets"]
        odds = np.exp(logits - logits.max(1, keepdims=True))
        rows = (odds / odds.sum(1, keepdims=True)).tolist()
        return [dict(zip(self._levels, row, strict=True)) for row in rows]


def train_levels(
    templates: Templates,
    table: TokenTable,
    measures: list[list[float]],
    given: Sequence[str | None],
) -> tuple[list[str], storage.Arrays]:
    """The levels and arrays of a `LevelModel`. `given` has a level, or None, for each text."""
    from scipy.sparse import csr_matrix, hstack

    from classify.linear import Problem, Scaling

    levels = [level for level in RANKS if level in set(given)]
    if not levels:
        return levels, {}
    rated = np.flatnonzero([level is not None for level in given])
    ranks = np.array([RANKS[level] for level in given if level], float)
    keys = templates.start_keys(table, np.arange(len(table.depths)))
    distinct, columns = np.unique(keys.ravel(), return_inverse=True)
    rows = np.repeat(np.arange(len(given)), table.lengths * keys.shape[1])
    counts = csr_matrix((_shares(table)[rows], (rows, columns)))[rated]
    kept = np.flatnonzero(counts.getnnz(0) >= min(2, len(rated)))
    dense = np.array(measures)[rated]
    matrix = hstack([counts[:, kept], dense], "csr")
    spread = np.where(dense.std(0) > 1e-9, dense.std(0), 1)
    center, scale = np.r_[np.zeros(len(kept)), dense.mean(0)], np.r_[np.ones(len(kept)), spread]

    def fit(chosen: np.ndarray) -> np.ndarray:
        problem = Problem([matrix[chosen]], Scaling(center, scale))
        [model] = problem.sweep((ranks[chosen] - ranks.mean())[:, None], "ridge", [_COST])
        return model.weights[:, 0]

    # How scores spread around each level is measured on sentences that were held out.
    weights = fit(np.arange(len(ranks)))
    scores = matrix @ weights
    for fold in range(_FOLDS if len(ranks) >= 10 * _FOLDS else 0):
        is_held = np.arange(len(ranks)) * 7 // 50 % _FOLDS == fold  # in runs, as passages are
        others = fit(np.flatnonzero(~is_held))
        scores[is_held] = matrix[is_held] @ others + center @ (weights - others)
    slope = np.cov(ranks, scores, bias=True)[0, 1] / max(ranks.var(), 1e-9)
    means = scores.mean() + slope * (np.array([RANKS[level] for level in levels]) - ranks.mean())
    variance = max(np.var(scores - slope * ranks), 1e-3 * scores.var(), 1e-9)
    priors = np.log([list(given).count(level) for level in levels]) * _PRIOR_POWER
    return levels, {
        "keys": distinct[kept],
        "weights": weights[: len(kept)].astype(np.float32),
        "measure_weights": weights[len(kept) :],
        "slopes": means / variance,
        "offsets": priors - means**2 / (2 * variance),
    }


def _shares(table: TokenTable) -> np.ndarray:
    """What one token of each text counts for."""
    return 3 / np.sqrt(table.lengths)
