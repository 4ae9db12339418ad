"""Model scores of the Viterbi derivation, freed from sentence length and word frequency."""

from __future__ import annotations

from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from features.events import Events

if TYPE_CHECKING:
    from features.analysis import Batch
    from tsg.head_model import TokenScores

# Units that bring values near 1, which the solver needs.
TOKEN_NATS = 5
SENTENCE_NATS = 25
BIN_UNIT = 0.25

BIN_EDGES = (-12, -9, -7, -5, -4, -3, -2, -1, 0, 1, 2, 3, 5)
BIN_NAMES = [f"up to {edge}" for edge in BIN_EDGES] + [f"over {BIN_EDGES[-1]}"]
SUMMARIES = ("sum", "mean", "worst")


def head_token_scores(batch: Batch) -> TokenScores:
    """The head model's scores for the tokens of the sentences that have a tree."""
    trees = [found.tree for found in batch.beam_derivations if found.tree]
    return batch.analyzer.parser.grammar.head_model.token_scores(trees)


def head_scores(batch: Batch) -> Events:
    """For each measure of a token: its sum, mean and worst value, and the tokens in each range."""
    parsed = [
        (i, found) for i, found in enumerate(batch.beam_derivations) if found.tree is not None
    ]
    if not parsed:
        return Events.from_lists([])
    scores = batch.shared(head_token_scores)
    sentences = np.array([position for position, _ in parsed])
    firsts, sizes = scores.offsets[:-1], np.diff(scores.offsets)
    owners = np.repeat(np.arange(len(sizes)), sizes)
    places = np.arange(len(owners)) - firsts[owners]

    gains = np.array([found.logprob for _, found in parsed])
    gains -= np.add.reduceat(scores.unigrams, firsts)
    names = ["derivation over unigrams, sum", "derivation over unigrams, mean"]
    groups: list[tuple] = [  # the fields of Events after `names`; one number stands for a column
        (0, sentences, gains / SENTENCE_NATS, 0, sizes),
        (1, sentences, gains / sizes, 0, sizes),
    ]
    for measure, values in token_measures(scores).items():
        first_name = len(names)
        names += [f"{measure}, {summary}" for summary in (*SUMMARIES, *BIN_NAMES)]
        sums = np.add.reduceat(values, firsts)
        worst = np.lexsort((values, owners))[firsts]
        bins = first_name + len(SUMMARIES) + np.searchsorted(BIN_EDGES, values)
        groups += [
            (first_name, sentences, sums / SENTENCE_NATS, 0, sizes),
            (first_name + 1, sentences, sums / sizes, 0, sizes),
            (
                first_name + 2,
                sentences,
                values[worst] / TOKEN_NATS,
                places[worst],
                places[worst] + 1,
            ),
            (bins, sentences[owners], BIN_UNIT, places, places + 1),
        ]
    columns = zip(*(np.broadcast_arrays(*group) for group in groups), strict=True)
    return Events(names, *map(np.concatenate, columns))


def head_summaries(batch: Batch) -> Events:
    """The same without the ranges, which are too many for a small training set."""
    names, ids, *fields = head_scores(batch)
    is_kept = np.array([name.endswith(SUMMARIES) for name in names], bool)
    kept_names = list(compress(names, is_kept))
    kept_ids = (is_kept.cumsum() - 1)[ids]
    return Events(kept_names, *(field[is_kept[ids]] for field in (kept_ids, *fields)))


def token_measures(scores: TokenScores) -> dict[str, np.ndarray]:
    """Log ratios for each token; a low one means that its context makes it less likely."""
    gains = {name: scores.logprobs[name] - scores.baselines[name] for name in scores.logprobs}
    return {
        "word in context": gains["word"],
        "word under its tag": scores.baselines["word"] - scores.unigrams,
        "tag in context": gains["tag"],
        "structure in context": gains["head child"] + gains["dependent"],
        "tree over unigrams": sum(scores.logprobs.values()) - scores.unigrams,
    }
