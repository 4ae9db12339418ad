"""The simple feature sets of Post (2011): length, model scores, rules and fragment sizes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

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
    return _uses(batch.pcfg_derivations)


def fragments(batch: Batch) -> Events:
    return _uses(batch.derivations)


def frontier_sizes(batch: Batch) -> Events:
    return Events.from_lists(
        [
            (str(use.frontier_size), 1, use.start, use.end)
            for use in derivation.uses
            if use.frontier_size <= MAX_FRONTIER_SIZE
        ]
        for derivation in batch.derivations
    )


def word_counts(batch: Batch) -> Events:
    return Events.from_lists(
        [
            (str(use.word_count), 1, use.start, use.end)
            for use in derivation.uses
            if use.word_count <= MAX_FRAGMENT_WORDS
        ]
        for derivation in batch.derivations
    )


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


def _uses(derivations: list[Derivation]) -> Events:
    return Events.from_lists(
        [(use.fragment, 1, use.start, use.end) for use in derivation.uses]
        for derivation in derivations
    )
