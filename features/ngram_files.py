"""Users' language models: ARPA and binary files through kenlm, or text to estimate one from."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from features.ngram import NgramModel, Sentences, token_lists, usable_order
from features.ngram_arpa import LOG_TEN, escape
from tsg import storage
from tsg.errors import InputError
from tsg.files import StrPath, read_lines, source_name
from tsg.tokens import normalize, tokenize

BINARY_MAGIC = b"mmap lm "
ARPA_MAGIC = "\\data\\"
MAX_PREAMBLE_LINES = 50  # of remarks, which some toolkits write above an ARPA file's header


class KenlmModel:
    """A model that kenlm has read. It scores as an `NgramModel` does."""

    def __init__(self, content: np.ndarray, name: str) -> None:
        """`content` is the bytes of an ARPA or binary file, and `name` what messages call it."""
        try:
            import kenlm
        except ImportError:
            raise InputError(
                f"{name}: ARPA and binary language models need kenlm (pip install kenlm; it "
                "builds on Python 3.12 and earlier). Text to estimate a model from works without"
            ) from None
        self._content, self._name = content, name
        self._new_state = kenlm.State
        config = kenlm.Config()
        config.show_progress = False
        config.arpa_complain = kenlm.ARPALoadComplain.NONE
        config.load_method = kenlm.LoadMethod.READ
        with tempfile.TemporaryDirectory() as folder:  # kenlm reads only from a file
            path = Path(folder, "model")
            content.tofile(path)
            try:
                self._model = kenlm.Model(str(path), config)
            except (OSError, UnicodeError) as error:
                cause = str(error.__cause__ or error).splitlines()[-1]
                raise InputError(f"{name}: kenlm cannot read this model ({cause})") from None
        self.order: int = self._model.order

    def logprobs(self, sentences: Sentences, order: int | None = None) -> np.ndarray:
        return np.array([scores.sum() for scores in self.token_logprobs(sentences, order)])

    def token_logprobs(self, sentences: Sentences, order: int | None = None) -> list[np.ndarray]:
        order = usable_order(order, self.order)
        return [
            LOG_TEN * np.array(self._score(["<s>", *map(escape, tokens), "</s>"], order))
            for tokens in token_lists(sentences)
        ]

    def to_arrays(self) -> storage.Arrays:
        return {"kenlm": self._content}

    def __reduce__(self) -> tuple[Any, ...]:
        return KenlmModel, (self._content, self._name)

    def _score(self, words: list[str], order: int) -> list[float]:
        """The log10 probability of each word but the first, given at most order - 1 before it."""
        scores = []
        state, following = self._new_state(), self._new_state()
        for end in range(1, len(words)):
            self._model.NullContextWrite(state)
            for word in words[max(end + 1 - order, 0) : end + 1]:
                score = self._model.BaseScore(state, word, following)
                state, following = following, state
            scores.append(score)
        return scores


LanguageModel = NgramModel | KenlmModel


def load_language_model(
    path: StrPath, *, order: int = 3, tokenized: bool = False, encoding: str = "utf-8"
) -> LanguageModel:
    """Load an ARPA or kenlm binary model, or estimate one of `order` from a sentence a line."""
    name = source_name(path)
    if Path(path).is_file():  # a pipe can be read only once
        with Path(path).open("rb") as stream:
            if stream.read(len(BINARY_MAGIC)) == BINARY_MAGIC:
                return KenlmModel(np.memmap(path, np.uint8, "r"), name)
    lines = read_lines(path, encoding)
    opening = []
    for line in lines:
        if line.strip() == ARPA_MAGIC:
            content = bytearray()
            for kept in chain([ARPA_MAGIC], lines):
                content += f"{kept}\n".encode()
            return KenlmModel(np.frombuffer(content, np.uint8), name)
        opening.append(line)
        if len(opening) > MAX_PREAMBLE_LINES:
            break
    return NgramModel.estimate(_sentences(chain(opening, lines), name, tokenized), order)


def restore_language_model(arrays: Mapping[str, np.ndarray]) -> LanguageModel:
    """Undo either kind of model's `to_arrays`."""
    if "kenlm" in arrays:
        return KenlmModel(arrays["kenlm"], "the stored language model")
    return NgramModel.from_arrays(arrays)


def _sentences(lines: Iterable[str], name: str, tokenized: bool) -> Iterator[list[str]]:
    is_empty = True
    for line in lines:
        if tokens := normalize(line.split()) if tokenized else tokenize(line):
            is_empty = False
            yield tokens
    if is_empty:
        raise InputError(f"{name} holds no text to estimate a language model from")
