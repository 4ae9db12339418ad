"""The tagger that users call, whichever model is inside."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import Any

from tagger import metrics
from tagger.averaged import AveragedModel
from tagger.examples import Example
from tagger.languages import LANGUAGES
from tagger.profile import Profile
from tagger.spans import Model, Prediction, Window, windows
from tagger.text import Sentence, sentences
from tsg import storage
from tsg.errors import InputError, needs_extra
from tsg.files import StrPath, bundled
from tsg.parallel import map_batches

FORMAT_VERSION = 1
BUNDLED_NAME = "default.tagger"
THRESHOLD = 0.35
_WINDOWS_AT_ONCE = 200


class Tagger:
    """Marks the spans whose score is above `threshold`."""

    def __init__(self, kind: str, model: Model, threshold: float = THRESHOLD) -> None:
        self.kind, self.model, self.threshold = kind, model, threshold

    @classmethod
    def load(cls, path: StrPath | None = None) -> Tagger:
        """Read a file from `save`; with no path, the bundled English and Chinese tagger."""
        return _restore(*storage.load(path or bundled(BUNDLED_NAME), "tagger", FORMAT_VERSION))

    def save(self, path: StrPath) -> None:
        storage.save(
            path, "tagger", FORMAT_VERSION, *self._stored(), compress=self.kind == "sparse"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, self._stored()

    @property
    def digest(self) -> str:
        """Names the content."""
        header, arrays = self._stored()
        digest = hashlib.sha256(json.dumps(header, sort_keys=True).encode())
        for name in sorted(arrays):
            digest.update(arrays[name].tobytes())
        return digest.hexdigest()[:16]

    def tag(self, text: str, language: str | None = None) -> list[Profile]:
        """Split raw text into sentences and profile each. Their language is told by the script."""
        if not isinstance(text, str):
            raise InputError(f"expected a text as one string, not {text!r:.60}")
        return list(self.profiles(sentences(text, language)))

    def profiles(self, sentences: Iterable[Sentence]) -> Iterator[Profile]:
        """Stream profiles in order, from the cores that `tsg.workers` has set."""
        for batch in map_batches(Tagger._profile_batch, self, sentences):
            yield from batch

    def answers(self, examples: Iterable[Example]) -> Iterator[metrics.Answer]:
        """Tag the sentences of examples for `metrics`, but not automatically labelled ones."""
        scored = [example for example in examples if not example.automatic]
        found = self.profiles(Sentence(each.sentence, each.language, 0) for each in scored)
        for example, profile in zip(scored, found, strict=True):
            yield example, profile.gis, profile.level

    def _profile_batch(self, batch: list[Sentence]) -> list[Profile]:
        for text, language, _ in batch:
            if language not in self.model.languages:
                known = " and ".join(LANGUAGES[code] for code in self.model.languages)
                raise InputError(
                    f"this model knows only {known}, and {text[:30]!r} is taken for "
                    f"{LANGUAGES.get(language, language)}; name the language with --lang"
                )
        cut = [windows(text, language) for text, language, _ in batch]
        flat = [window for some in cut for window in some]
        predictions = (
            prediction
            for start in range(0, len(flat), _WINDOWS_AT_ONCE)
            for prediction in self.model.predict(
                flat[start : start + _WINDOWS_AT_ONCE], self.threshold
            )
        )
        return [
            _profile(sentence, [(window, next(predictions)) for window in some])
            for sentence, some in zip(batch, cut, strict=True)
        ]

    def _stored(self) -> tuple[dict[str, Any], storage.Arrays]:
        header, arrays = self.model.stored()
        return header | {"model": self.kind, "threshold": self.threshold}, arrays


def _profile(sentence: Sentence, found: list[tuple[Window, Prediction]]) -> Profile:
    scores = {
        (window.offsets[start][0], window.offsets[end - 1][1], label): score
        for window, prediction in found
        for start, end, label, score in prediction.spans
        if start in window.owned
    }
    gis = sorted(scores)
    levels = [prediction.level_probs for _, prediction in found] or [{}]
    level_probs = {level: fmean(each[level] for each in levels) for level in levels[0]}
    text, language, start = sentence
    return Profile(text, language, gis, [scores[mark] for mark in gis], level_probs, start)


def _restore(header: dict[str, Any], arrays: storage.Arrays) -> Tagger:
    kind = header["model"]
    return Tagger(kind, _restore_model(kind, header, arrays), header["threshold"])


def _restore_model(kind: str, header: dict[str, Any], arrays: storage.Arrays) -> Model:
    if kind == "averaged":
        parts = ("neural", "sparse")
        return AveragedModel(
            *(_restore_model(p, header[p], storage.part(p, arrays)) for p in parts)
        )
    if kind == "sparse":
        from tagger.sparse import SparseModel

        return SparseModel.restore(header, arrays)
    with needs_extra("neural", "a tagger with a transformer"):
        from tagger.neural import NeuralModel

    return NeuralModel.restore(header, arrays)
