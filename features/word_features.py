"""Feature sets that need no parse: what the bundled word model makes of each token.

Scores are natural logs of likelihood ratios, so a rare word is not held against a sentence.
"""

from __future__ import annotations

from string import ascii_lowercase
from typing import TYPE_CHECKING

import numpy as np

from features.events import Events
from features.token_events import Labels, TokenEvents, binned, crossed
from features.word_model import english
from features.word_topics import NO_VECTOR
from features.word_vocabulary import FIRST_CONTENT_WORD, FIRST_WORD, MARKS, Text, Vocabulary

if TYPE_CHECKING:
    from features.analysis import Batch

TRIGRAM_REACH = 2
TOPIC_WINDOW = 24  # content words
CLASS_WEIGHT = 0.3  # features of single classes are many, and overfit at full size
MIN_COUNT_OF_CORRECTION = 20
MAX_MISSPELT_LENGTH = 25


def context(batch: Batch) -> Events:
    """How well each word's class fits the two words before, and the gain from looking further."""
    vocabulary, text = english().vocabulary, batch.shared(encoded_text)
    fit, gain = class_fits(batch)
    found = TokenEvents(text)
    gains = binned("far gain", gain, np.arange(-3, 3, 0.5))
    found.add(crossed(binned("near fit", fit, range(-4, 5)), gains))
    add_summaries(found, text, "near fit", fit)
    add_summaries(found, text, "far gain", gain)
    classes = Labels([f"far gain of {name}" for name in vocabulary.class_names], text.classes)
    found.add(classes, values=CLASS_WEIGHT * gain)
    return found.events()


def topics(batch: Batch) -> Events:
    """How close in topic each content word is to earlier ones."""
    model, text = english(), batch.shared(encoded_text)
    rows = model.topics.rows[text.words]
    tokens = np.flatnonzero(rows != NO_VECTOR)
    words = text.words[tokens]
    earlier, later = _pairs_within(text.sentences[tokens], TOPIC_WINDOW)
    distance = tokens[later] - tokens[earlier]
    similarity = model.topics.similarity(words[earlier], words[later])

    is_far = (distance > TRIGRAM_REACH) & (rows[tokens[earlier]] != rows[tokens[later]])
    partners = np.bincount(later[is_far], minlength=len(tokens))
    mean = np.bincount(later[is_far], similarity[is_far], len(tokens)) / np.maximum(partners, 1)
    best = np.full(len(tokens), -1.0)
    np.maximum.at(best, later[is_far], similarity[is_far])

    found = TokenEvents(text)
    frequency = Labels(
        ("very rare", "rare", "common", "very common"),
        np.digitize(model.vocabulary.counts[words], (50, 300, 2000)),
    )
    setting = crossed(frequency, binned("earlier words", partners, (2, 4, 8)))
    compared = np.flatnonzero(partners)
    steps = np.arange(-0.1, 0.8, 0.07)
    for match in (binned("best match", best, steps), binned("mean match", mean, steps[:11] * 0.6)):
        found.add(crossed(match, setting).at(compared), tokens[compared])
    bands = np.sort([frequency.ids[earlier], frequency.ids[later]], axis=0)
    pair = crossed(
        binned("pair match", similarity, steps),
        *(Labels(frequency.names, band) for band in bands),
        binned("distance", distance, (TRIGRAM_REACH + 1, 6, 12)),
    )
    found.add(pair, tokens[later], 1 / np.sqrt(partners[later] + 1))
    return found.events()


def rarity(batch: Batch) -> Events:
    """How common the words are, which come twice, and which look misspelt."""
    vocabulary, text = english().vocabulary, batch.shared(encoded_text)
    counts = binned("count", vocabulary.counts[text.words], 4 ** np.arange(1, 10))
    names = [*(f"unknown {mark}" for mark in MARKS), *counts.names]
    kind = Labels(names, np.where(text.words < FIRST_WORD, text.words, FIRST_WORD + counts.ids))
    found = TokenEvents(text)
    tokens = np.flatnonzero(text.words)
    found.add(kind.at(tokens), tokens)

    spellings = [token for sentence in batch.tokens for token in (*sentence, "")]
    is_content = (text.words >= FIRST_CONTENT_WORD) | (text.words < FIRST_WORD)
    content = tokens[is_content[tokens]]
    last_seen: dict[tuple[int, str], int] = {}
    gaps = np.zeros(len(spellings), int)
    for token, sentence in zip(content.tolist(), text.sentences[content].tolist(), strict=True):
        key = sentence, spellings[token].lower()
        gaps[token] = token - last_seen.get(key, token)
        last_seen[key] = token
    repeats = np.flatnonzero(gaps)
    distance = binned("repeated at distance", gaps, (2, TRIGRAM_REACH + 1, 8))
    found.add(crossed(distance, kind).at(repeats), repeats)

    unknown = tokens[text.words[tokens] < FIRST_WORD]
    misspelt = [looks_misspelt(spellings[token], vocabulary) for token in unknown]
    found.add("misspelt", unknown[np.array(misspelt, bool)])
    return found.events()


def pairs(batch: Batch) -> Events:
    """Whether adjacent words were seen together as often as their classes predict."""
    text = batch.shared(encoded_text)
    fit, expected = batch.shared(word_fits)
    found = TokenEvents(text)
    seen = binned("seen", english().pairs.seen(text), (2, 3, 5, 9, 17, 65, 257))
    found.add(crossed(seen, binned("log10 expected", expected, np.arange(-3, 3, 0.5))), reach=1)
    found.add(binned("word fit", fit, range(-7, 8)), reach=1)
    add_summaries(found, text, "word fit", fit)
    return found.events()


def class_fits(batch: Batch) -> tuple[np.ndarray, np.ndarray]:
    """Each word's class: its fit to the two words before, and the gain from looking further."""
    vocabulary, text = english().vocabulary, batch.shared(encoded_text)
    near, full = batch.shared(class_logprobs)
    chance = np.log(vocabulary.class_counts / vocabulary.counts.sum())[text.classes]
    return near - chance, full - near


def word_fits(batch: Batch) -> tuple[np.ndarray, np.ndarray]:
    """Each word's fit, and log10 of how often it was expected after the word before."""
    model, text = english(), batch.shared(encoded_text)
    vocabulary = model.vocabulary
    counts = vocabulary.counts[text.words]
    near, full = batch.shared(class_logprobs) + np.log(
        counts / vocabulary.class_counts[text.classes]
    )
    expected = np.log10(vocabulary.counts[text.back(text.words, 1)] * np.exp(near))
    chance = np.log(counts / vocabulary.counts.sum())
    return model.pairs.logprobs(text, vocabulary, near) + (full - near) - chance, expected


def encoded_text(batch: Batch) -> Text:
    return english().vocabulary.encode(batch.tokens)


def class_logprobs(batch: Batch) -> np.ndarray:
    model = english()
    return model.context.logprobs(batch.shared(encoded_text), model.vocabulary)


def add_summaries(found: TokenEvents, text: Text, name: str, scores: np.ndarray) -> None:
    """A score's sum, mean and least value in each sentence, shared out among its tokens."""
    sizes = np.bincount(text.sentences)
    found.add(f"total {name}", values=scores / 10)
    found.add(f"mean {name}", values=scores / sizes[text.sentences])
    worst = np.lexsort((scores, text.sentences))[text.positions == 0]
    found.add(f"worst {name}", worst, scores[worst] / 3, reach=1)


def _pairs_within(sentences: np.ndarray, window: int) -> tuple[np.ndarray, np.ndarray]:
    """All pairs of indices, at most `window` apart, that are in one sentence."""
    gaps = range(1, window + 1)
    earlier = [np.flatnonzero(sentences[gap:] == sentences[:-gap]) for gap in gaps]
    later = [indices + gap for indices, gap in zip(earlier, gaps, strict=True)]
    return np.concatenate(earlier), np.concatenate(later)


def looks_misspelt(unknown: str, vocabulary: Vocabulary) -> bool:
    """Whether a lower-case word is one slip of the pen away from a well-known one."""
    if not (3 < len(unknown) <= MAX_MISSPELT_LENGTH and unknown.isalpha() and unknown.islower()):
        return False
    corrections = []
    for cut in range(len(unknown) + 1):
        start, rest = unknown[:cut], unknown[cut:]
        corrections += [start + rest[1:], start + rest[1:2] + rest[:1] + rest[2:]]
        for letter in ascii_lowercase:
            corrections += [start + letter + rest, start + letter + rest[1:]]
    known = vocabulary.index.keys() & corrections
    return any(vocabulary.counts[vocabulary.index[w]] >= MIN_COUNT_OF_CORRECTION for w in known)
