"""A transformer and a sparse model together, since they err in different places."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from tagger.spans import Model, Prediction, Window
from tsg import storage

_FAINTEST = 0.05  # a lower score counts as none


class AveragedModel:
    """A span's score is the mean of the two models'. Levels are the transformer's."""

    def __init__(self, neural: Model, sparse: Model) -> None:
        self.neural, self.sparse, self.languages = neural, sparse, sparse.languages

    def predict(self, windows: Sequence[Window], threshold: float) -> list[Prediction]:
        neural, sparse = (model.predict(windows, _FAINTEST) for model in (self.neural, self.sparse))
        return [_averaged(*pair, threshold) for pair in zip(neural, sparse, strict=True)]

    def stored(self) -> tuple[dict[str, Any], storage.Arrays]:
        header: dict[str, Any] = {}
        arrays: storage.Arrays = {}
        for kind, model in ("neural", self.neural), ("sparse", self.sparse):
            header[kind], own = model.stored()
            arrays |= storage.nest(kind, own)
        return header, arrays


def _averaged(neural: Prediction, sparse: Prediction, threshold: float) -> Prediction:
    means: dict[tuple[int, int, str], float] = defaultdict(float)
    for start, end, label, score in neural.spans + sparse.spans:
        means[start, end, label] += score / 2
    spans = [(*span, mean) for span, mean in means.items() if mean > threshold]
    return Prediction(spans, neural.level_probs)
