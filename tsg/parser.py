"""The parser that users call."""

import functools
import threading
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import numpy as np

from tsg import chart, search, selection
from tsg.beam import THRESHOLDS, build_tag_model, narrow
from tsg.derivation import Derivation
from tsg.errors import InputError
from tsg.files import StrPath
from tsg.grammar import Grammar
from tsg.limits import DEFAULT_MAX_LENGTH, HIGHEST_MAX_LENGTH, MAX_KBEST
from tsg.rule_table import build_rule_table
from tsg.substitution import ROOT
from tsg.tokens import as_tokens, normalize, require_sentence_list
from tsg.tree import Tree

if TYPE_CHECKING:
    from tsg.head_model import HeadModel

Sentence = str | Sequence[str]

_MOST_SCORES = 2**32 - 1  # rows are found by uint32 offsets
_VERSION = 1  # raise it when any parse could change, so that cached ones are not used
_RERANKED = 50  # derivations

_NO_MERIT = np.empty((0, 0), np.float32)
# No label is kept from any place, and no phrase is pruned.
_EXACT = np.empty((2, 0), np.uint64), chart.Merit(_NO_MERIT, _NO_MERIT, np.inf)


class _Workspace(threading.local):
    """Memory that outlives a sentence, because fresh pages cost as much as parsing does."""

    def __init__(self) -> None:
        self._buffers: dict[str, np.ndarray] = {}

    def take(self, name: str, size: int, dtype: type | np.dtype) -> np.ndarray:
        """An array of at least `size` items, aligned for vector loads."""
        if len(self._buffers.get(name, ())) <= size:
            spare: np.ndarray = np.empty(2 * size + 32, dtype)
            self._buffers[name] = spare[-spare.ctypes.data % 64 // spare.itemsize :]
        return self._buffers[name]


_workspace = _Workspace()


class Parser:
    """Finds a sentence's most probable derivations.

    A sentence is raw text or a list of tokens. `grammar` is a `Grammar`, a path, or None for the
    bundled English one. With `pcfg` the parser uses the grammar's treebank PCFG. With `beam` it
    is several times faster, and no longer exact. With `rerank` the grammar's head model has a say
    in the order of the 50 best derivations, which is slower and gives better trees.
    """

    def __init__(
        self,
        grammar: Grammar | StrPath | None = None,
        *,
        pcfg: bool = False,
        beam: bool = False,
        rerank: bool = False,
        max_length: int = DEFAULT_MAX_LENGTH,
    ) -> None:
        if not 1 <= max_length <= HIGHEST_MAX_LENGTH:
            raise InputError(f"the length limit must be from 1 to {HIGHEST_MAX_LENGTH} tokens")
        self.grammar = grammar if isinstance(grammar, Grammar) else Grammar.load(grammar)
        self._settings: dict[str, Any] = {
            "pcfg": pcfg,
            "beam": beam,
            "rerank": rerank,
            "max_length": max_length,
        }
        self._max_length = max_length
        self._rules = self.grammar.pcfg if pcfg else self.grammar.tsg
        labels = self._rules.labels
        self._label_count, self._root = len(labels), labels.index(ROOT)
        self._table = build_rule_table(
            self._rules.fragments, len(labels), len(labels) + len(self._rules.lexicon.leaves)
        )
        self._tag_model = build_tag_model(self._rules) if beam else None
        self._head_model = self.grammar.head_model if rerank else None
        self._readings = functools.lru_cache(100_000)(self._pack_readings)

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(Parser, **self._settings), (self.grammar,)

    @property
    def signature(self) -> str:
        """Names the grammar's content and every setting that can change a parse."""
        settings = (f"{name}={value}" for name, value in self._settings.items())
        return "|".join([self.grammar.digest, f"parser={_VERSION}", *settings])

    def parse(self, sentence: Sentence) -> Derivation:
        return self.kbest(sentence, 1)[0]

    def parse_batch(self, sentences: Iterable[Sentence]) -> list[Derivation]:
        """Parse some sentences in this process."""
        require_sentence_list(sentences)
        # Words are looked up first: between searches, their tables would leave the CPU's cache.
        readings = [self._read(sentence) for sentence in sentences]
        return [self._derive(*each, 1)[0] for each in readings]

    def parse_many(self, sentences: Iterable[Sentence]) -> Iterator[Derivation]:
        """Stream derivations in order, from the cores that `tsg.workers` or joblib has set."""
        from tsg.parallel import map_batches

        require_sentence_list(sentences)
        for batch in map_batches(_parse_packed, self, sentences):
            yield from (self.restore(tokens, packed) for tokens, packed in batch)

    def restore(self, tokens: Sequence[str], packed: bytes) -> Derivation:
        """Undo `Derivation.to_bytes`."""
        return Derivation.from_bytes(self._rules, tokens, packed)

    def kbest(self, sentence: Sentence, k: int) -> list[Derivation]:
        """Up to `k` derivations, best first; failing any, one whose status says why."""
        if not 1 <= k <= MAX_KBEST:
            raise InputError(f"k must be from 1 to {MAX_KBEST:,}, not {k}")
        return self._derive(*self._read(sentence), k)

    def _derive(self, tokens: list[str], packed: list[bytes], k: int) -> list[Derivation]:
        if not packed:
            return [Derivation(self._rules, tokens, "too_long" if tokens else "empty")]
        readings = np.frombuffer(bytearray().join(packed), selection.READING)
        readings["leaf"] += self._label_count
        offsets = np.fromiter(accumulate(map(len, packed), initial=0), np.uint32)
        wanted = max(k, _RERANKED) if self._head_model else k
        found = self._search_widening(readings, offsets // readings.itemsize, wanted)
        logprobs = self._rules.fragments.logprobs
        derivations = [
            Derivation(self._rules, tokens, "ok", float(logprobs[rows[:, 0]].sum() + score), rows)
            for rows, score in found
        ]
        # The search ranks in float32; these sums are exact, and may differ on near ties.
        derivations.sort(key=lambda derivation: -round(derivation.logprob or 0, 9))
        if self._head_model:
            derivations[:_RERANKED] = _reranked(derivations[:_RERANKED], self._head_model)
        return derivations[:k] or [Derivation(self._rules, tokens, "no_parse")]

    def _read(self, sentence: Sentence) -> tuple[list[str], list[bytes]]:
        """The tokens, and unless they are too many, the readings of each."""
        tokens = as_tokens(sentence)
        if not 0 < len(tokens) <= self._max_length:
            return tokens, []
        words = normalize(tokens)
        if words != tokens:
            # An imported grammar need not spell its words as the Penn Treebank does.
            lexicon, spellings = self._rules.lexicon, zip(tokens, words, strict=True)
            words = [token if token in lexicon else word for token, word in spellings]
        return tokens, [self._readings(words[0], True), *map(self._readings, words[1:])]

    def _pack_readings(self, word: str, is_first: bool = False) -> bytes:
        return self._rules.lexicon.readings(word, is_first).tobytes()

    def _search_widening(
        self, readings: np.ndarray, first_reading: np.ndarray, k: int
    ) -> list[tuple[np.ndarray, float]]:
        """A beam that loses every parse gives way to a wider one, and at last to exact search."""
        if self._tag_model:
            for thresholds in THRESHOLDS:
                narrowed = narrow(self._tag_model, readings, first_reading, thresholds)
                if found := self._search(*narrowed, k):
                    return found
        return self._search(readings, first_reading, *_EXACT, k)

    def _search(
        self,
        readings: np.ndarray,
        first_reading: np.ndarray,
        allowed: np.ndarray,
        merit: chart.Merit,
        k: int,
    ) -> list[tuple[np.ndarray, float]]:
        grammar = selection.select(self._table, readings, first_reading, allowed)
        length, nodes = len(first_reading) - 1, grammar.node_count
        rows = _workspace.take("rows", length * nodes, np.uint32)[: length * nodes]
        waiting = _workspace.take("waiting", length * nodes, chart.WAITING)[: length * nodes]
        # A guess at how many scores the sentence needs, raised until they fit.
        size = nodes * (length + chart.LANES) * (length + 16) // 16
        while True:
            scores = _workspace.take("scores", size, np.float32)[:_MOST_SCORES]
            filled = chart.Chart(
                rows.reshape(length, nodes), scores, waiting.reshape(length, nodes)
            )
            if chart.fill(grammar, filled, merit):
                return search.best_derivations(grammar, filled, self._label_count, self._root, k)
            size = len(scores)
            if size >= _MOST_SCORES:
                raise InputError(f"a chart of {length} tokens is too large with this grammar")


def _reranked(derivations: list[Derivation], head_model: "HeadModel") -> list[Derivation]:
    """In order of a derivation's probability times its tree's under the head model."""
    trees = list(dict.fromkeys(each.tree for each in derivations if each.tree))
    logprobs: dict[Tree | None, float] = dict(zip(trees, head_model.logprobs(trees), strict=True))
    return sorted(derivations, key=lambda each: -(each.logprob or 0) - logprobs[each.tree])


def _parse_packed(parser: Parser, sentences: list[Sentence]) -> list[tuple[list[str], bytes]]:
    """Derivations without their grammar, which would otherwise travel back with each batch."""
    return [(each.tokens, each.to_bytes()) for each in parser.parse_batch(sentences)]
