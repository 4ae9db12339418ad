"""The feature set E: what the bundled error model finds in a sentence."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from features.error_facts import token_facts
from features.error_model import english_errors
from features.events import Events
from features.token_events import Labels, TokenEvents, binned
from features.word_features import encoded_text

if TYPE_CHECKING:
    from features.analysis import Batch

FLOOR = -5.0  # the log odds of an error in a sentence that raises no doubt
MIN_SHARE = 0.002  # of a sentence's doubt; less than this is not worth an event


def errors(batch: Batch) -> Events:
    """A sentence's doubt, shared among its tokens and the kinds of error, and its suspect tokens.

    The model expects one error at most, so the suspects are what tells one error from many.
    """
    text, model = batch.shared(encoded_text), english_errors()
    found = TokenEvents(text)
    firsts = np.flatnonzero(text.positions == 0)
    odds = np.exp(model.scores(token_facts(batch), np.append(firsts, len(text.words))))
    odds[text.words == 0] = 0
    token_odds = odds.sum(axis=1)
    sentence_odds = np.bincount(text.sentences, token_odds)[text.sentences]
    shares = odds / np.maximum(sentence_odds, np.finfo(float).tiny)[:, None]

    tokens = np.flatnonzero(token_odds)
    doubt = np.log1p(sentence_odds * np.exp(-FLOOR))
    found.add("doubt", tokens, (doubt * shares.sum(axis=1))[tokens])
    found.add("strong doubt", tokens, (np.log1p(sentence_odds) * shares.sum(axis=1))[tokens])
    places, kinds = np.nonzero(shares > MIN_SHARE)
    values = shares[places, kinds] * np.log1p(sentence_odds[places])
    found.add(Labels(model.kinds, kinds), places, values)

    is_peak = (token_odds > np.roll(token_odds, 1)) & (token_odds >= np.roll(token_odds, -1))
    peaks = np.flatnonzero(is_peak & (token_odds > np.exp(FLOOR)))
    found.add(binned("suspect, log odds", np.log(token_odds[peaks]), range(-3, 6, 2)), peaks)
    suspicion = token_odds[peaks] / (1 + token_odds[peaks])
    found.add("suspects", peaks, suspicion)
    sizes = np.bincount(text.sentences)[text.sentences]
    found.add("suspects per token", peaks, 10 * suspicion / sizes[peaks])
    return found.events()
