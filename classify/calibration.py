"""Turning a linear model's scores into probabilities, or into ratings on the labels' scale."""

from typing import NamedTuple

import numpy as np

from classify.labels import Labels

_LOG_SLOPES = (-8.0, 12.0)


class Calibration(NamedTuple):
    """`slope * score + offset`. Classes get no offset, so calibrating changes no decision."""

    slope: float
    offset: float = 0.0

    @classmethod
    def fit(cls, labels: Labels, scores: np.ndarray, gold: np.ndarray) -> "Calibration":
        """Fit on rows that the model was not trained on."""
        from scipy.optimize import minimize_scalar

        if labels.are_ratings:
            centred = scores[:, 0] - scores.mean()
            spread = centred @ centred
            # A slope of zero or less would erase or reverse what was learned.
            slope = float(centred @ gold / spread) if centred @ gold > 0 and spread else 1.0
            return cls(slope, float(gold.mean() - slope * scores.mean()))

        # Platt's smoothed targets keep the slope finite when every row is right.
        classes = len(labels.classes)
        targets = np.full((len(gold), classes), 1 / (len(gold) + classes))
        targets[np.arange(len(gold)), gold] += len(gold) / (len(gold) + classes)

        def loss(log_slope: float) -> float:
            return -(targets * _log_probabilities(np.exp(log_slope) * scores)).sum()

        return cls(float(np.exp(minimize_scalar(loss, bounds=_LOG_SLOPES).x)))

    def apply(self, scores: np.ndarray) -> np.ndarray:
        return self.slope * scores + self.offset


def probabilities(scores: np.ndarray) -> np.ndarray:
    """Each class's probability, from calibrated scores."""
    return np.exp(_log_probabilities(scores))


def _log_probabilities(scores: np.ndarray) -> np.ndarray:
    if scores.shape[1] == 1:  # the log odds of the second of two classes
        scores = np.hstack([np.zeros_like(scores), scores])
    return scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)
