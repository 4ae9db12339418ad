"""N-gram language models: estimate one, score sentences with it, and draw sentences from it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import count as counting
from itertools import pairwise

import numpy as np

from features import ngram_arpa, ngram_trie
from features.ngram_estimation import count_ngrams, kneser_ney
from features.ngram_trie import END, FIRST_WORD, UNKNOWN, Trie
from tsg import storage
from tsg.errors import InputError
from tsg.files import StrPath

Sentences = Iterable[Sequence[str]]

MAX_ORDER = 6


class NgramModel:
    """A back-off model over `words`, which gives all other words one shared probability."""

    def __init__(self, words: list[str], order: int, trie: Trie) -> None:
        self.words = words
        self.order = order
        self.trie = trie

    @classmethod
    def estimate(cls, sentences: Sentences, order: int = 3) -> "NgramModel":
        """Estimate an interpolated modified Kneser-Ney model in one pass over token lists."""
        if not 2 <= order <= MAX_ORDER:
            raise InputError(f"an n-gram model's order is from 2 to {MAX_ORDER}, not {order}")
        symbols: dict[str, int] = defaultdict(counting(FIRST_WORD).__next__)
        stream = _encode(sentences, symbols.__getitem__)
        if not symbols:
            raise InputError("there are no words to estimate an n-gram model from")
        levels = kneser_ney(count_ngrams(stream, FIRST_WORD + len(symbols), order))
        return cls(list(symbols), order, Trie.from_levels(levels))

    def logprobs(self, sentences: Sentences, order: int | None = None) -> np.ndarray:
        """The natural-log probability of each sentence, its end included.

        A lower `order` looks at fewer words of context; a higher one changes nothing.
        """
        return np.array([scores.sum() for scores in self.token_logprobs(sentences, order)])

    def token_logprobs(self, sentences: Sentences, order: int | None = None) -> list[np.ndarray]:
        """For each sentence, the log probability of each token and then of its end."""
        symbols = self._symbols
        stream = _encode(sentences, lambda word: symbols.get(word, UNKNOWN))
        scores = ngram_trie.score(self.trie, usable_order(order, self.order), stream)
        return [scores[start:end] for start, end in _sentence_bounds(stream)]

    def sample(self, count: int, seed: int, max_length: int = 100) -> list[list[str]]:
        """Draw sentences of 1 to `max_length` known words."""
        cumulative = np.exp(self.trie.logprob, dtype=np.float64).cumsum()
        random = np.random.default_rng(seed)
        stream = ngram_trie.sample(self.trie, cumulative, self.order, count, max_length, random)
        words = np.array([""] * FIRST_WORD + self.words, object)[stream].tolist()
        sentences = [words[start : end - 1] for start, end in _sentence_bounds(stream)]
        if len(sentences) < count:
            raise InputError(
                f"the language model hardly ever ends a sentence within {max_length} words"
            )
        return sentences

    def write_arpa(self, path: StrPath) -> None:
        """Write the model in ARPA format, compressed if the name says so."""
        ngram_arpa.write(path, self.words, self.trie.levels(self.order))

    def to_arrays(self) -> storage.Arrays:
        """The whole model, for `tsg.storage`."""
        words = storage.pack_strings(self.words)
        return {"words": words, "order": np.array(self.order), **self.trie._asdict()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "NgramModel":
        trie = Trie(*(arrays[name] for name in Trie._fields))
        return cls(storage.unpack_strings(arrays["words"]), int(arrays["order"]), trie)

    @cached_property
    def _symbols(self) -> dict[str, int]:
        return {word: symbol for symbol, word in enumerate(self.words, FIRST_WORD)}


def usable_order(wanted: int | None, available: int) -> int:
    """The order at which a model of order `available` answers a request for `wanted`."""
    if wanted is not None and wanted < 1:
        raise InputError(f"an n-gram order is at least 1, not {wanted}")
    return min(wanted or available, available)


def token_lists(sentences: Sentences) -> Iterable[Sequence[str]]:
    """Pass sentences through, refusing a string, which would be read letter by letter."""
    for tokens in sentences:
        if isinstance(tokens, str):
            raise InputError("an n-gram model takes a list of token lists, not strings")
        yield tokens


def _encode(sentences: Sentences, symbol_of: Callable[[str], int]) -> np.ndarray:
    stream: list[int] = []
    for tokens in token_lists(sentences):
        stream += map(symbol_of, tokens)
        stream.append(END)
    return np.fromiter(stream, np.int32, len(stream))


def _sentence_bounds(stream: np.ndarray) -> Iterable[tuple[int, int]]:
    return pairwise([0, *(np.flatnonzero(stream == END) + 1).tolist()])
