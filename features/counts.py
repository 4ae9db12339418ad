"""The simple feature sets of Post (2011): length, model scores, rules and fragment sizes."""

from __future__ import annotations

from collections.abc import Iterable
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from features.events import Event, Events

if TYPE_CHECKING:
    from features.analysis import Batch
    from tsg.derivation import Derivation

MAX_FRONTIER_SIZE = 9
MAX_FRAGMENT_WORDS = 5

# Stands in for the score of a sentence with no parse: low for a real one, but finite.
UNPARSED_LOGPROB_PER_TOKEN = -12.0


def length(batch: Batch) -> Events:
    return Events.from_lists([("length", len(tokens), 0, len(tokens))] for tokens in batch.tokens)


def bigram_score(batch: Batch) -> Events:
    return _scores(batch, batch.ngram_logprobs(2))


def trigram_score(batch: Batch) -> Events:
    return _scores(batch, batch.ngram_logprobs(3))


def pcfg_score(batch: Batch) -> Events:
    return _scores(batch, (derivation.logprob for derivation in batch.pcfg_derivations))


def tsg_score(batch: Batch) -> Events:
    return _scores(batch, (derivation.logprob for derivation in batch.derivations))


def head_score(batch: Batch) -> Events:
    return _scores(batch, (choice.logprob for choice in batch.reranked))


def words(batch: Batch) -> Events:
    return Events.from_lists(
        [(word, 1, start, start + 1) for start, word in enumerate(tokens)]
        for tokens in batch.tokens
    )


def bigrams(batch: Batch) -> Events:
    return Events.from_lists(_ngrams(tokens, 2) for tokens in batch.tokens)


def trigrams(batch: Batch) -> Events:
    return Events.from_lists(_ngrams(tokens, 3) for tokens in batch.tokens)


def pcfg_rules(batch: Batch) -> Events:
    return _uses(batch.pcfg_derivations).events


def fragments(batch: Batch) -> Events:
    return batch.shared(_tsg_uses).events


def frontier_sizes(batch: Batch) -> Events:
    uses = batch.shared(_tsg_uses)
    return _by_size(uses.events, uses.frontier_sizes, MAX_FRONTIER_SIZE)


def word_counts(batch: Batch) -> Events:
    uses = batch.shared(_tsg_uses)
    return _by_size(uses.events, uses.word_counts, MAX_FRAGMENT_WORDS)


def _scores(batch: Batch, logprobs: Iterable[float | None]) -> Events:
    return Events.from_lists(map(_score, map(len, batch.tokens), logprobs))


def _score(size: int, logprob: float | None) -> list[Event]:
    if logprob is None:
        return [("logprob", UNPARSED_LOGPROB_PER_TOKEN * size, 0, size), ("unparsed", 1, 0, size)]
    return [("logprob", logprob, 0, size)]


def _ngrams(tokens: list[str], order: int) -> list[Event]:
    """An end of the sentence is written `< s >` or `< /s >`, which no token can be."""
    size = len(tokens)
    padded = ["< s >"] * (order - 1) + tokens + ["< /s >"]
    return [
        (" ".join(padded[last : last + order]), 1, max(last + 1 - order, 0), min(last + 1, size))
        for last in range(size + 1)
    ]


class _Uses(NamedTuple):
    """One event for each use of a fragment, and the fragment's sizes."""

    events: Events
    frontier_sizes: np.ndarray
    word_counts: np.ndarray


def _tsg_uses(batch: Batch) -> _Uses:
    return _uses(batch.derivations)


def _uses(derivations: list[Derivation]) -> _Uses:
    uses = [use for derivation in derivations for use in derivation.uses]
    starts, ends, sizes, word_totals = (
        np.fromiter(map(attrgetter(field), uses), np.int32, len(uses))
        for field in ("start", "end", "frontier_size", "word_count")
    )
    sentences = np.repeat(np.arange(len(derivations)), [len(found.uses) for found in derivations])
    names = [use.fragment for use in uses]
    events = Events(names, np.arange(len(uses)), sentences, np.ones(len(uses)), starts, ends)
    return _Uses(events, sizes, word_totals)


def _by_size(events: Events, sizes: np.ndarray, largest: int) -> Events:
    """The same events, named by their sizes."""
    kept = sizes <= largest
    names = [str(size) for size in range(largest + 1)]
    columns = (sizes, events.sentences, events.values, events.starts, events.ends)
    return Events(names, *(column[kept] for column in columns))
