"""Negatives drawn from a trigram model, with no shortcut past grammar.

Plain samples differ from real sentences in length, and never have a word that the model has not
read. So each negative gets its real sentence's length. And the model reads rare words as
placeholders, which in its samples are filled with the rare words of the real sentences in the
same split, as many in each negative as its real sentence has.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from itertools import cycle

import numpy as np

from classify.corpus import MAX_LENGTH, MIN_DOCUMENTS, Corpus, Document, Sentence, flatten
from features.ngram import NgramModel

SHORTCUTS = ("length", "vocabulary")

MIN_WORD_DOCUMENTS = 3  # a word in fewer is rare: it tells which documents the model read
DRAWS_PER_SENTENCE = 50
DRAWS_PER_ROUND = 10_000
UNMATCHED_SHARE = 0.01  # the last few cost more draws than all the rest

_PLACEHOLDER = " "  # begins one, since no token can


def trigram_negatives(
    corpus: Corpus,
    claim: Callable[[Sentence], bool],
    random: np.random.Generator,
    leave_open: Collection[str] = (),
) -> list[list[Sentence | None]]:
    """A source for `build_task`. `leave_open` names any of the SHORTCUTS to leave open."""
    common = None if "vocabulary" in leave_open else _common_words(corpus.background)

    def mask(sentence: Sentence) -> Sentence:
        if common is None:
            return sentence
        return [word if word in common else _placeholder(word) for word in sentence]

    def profile(masked: Sentence) -> tuple[int, ...]:
        """What a negative must share with its real sentence."""
        if "length" in leave_open:
            return ()
        return len(masked), "".join(masked).count(_PLACEHOLDER)

    negatives: list[list[Sentence | None]] = [[None] * len(part) for part in corpus.classified]
    fillers = [_fillers(part, mask, random) for part in corpus.classified]
    waiting = defaultdict(list)
    for part, reals in enumerate(corpus.classified):
        for position, real in enumerate(reals):
            waiting[profile(mask(real))].append((part, position))
    for queue in waiting.values():
        random.shuffle(queue)  # so that every split loses the same kinds of sentence

    model = NgramModel.estimate(map(mask, flatten(corpus.background)))
    total = unmatched = sum(map(len, negatives))
    for _ in range(1 + DRAWS_PER_SENTENCE * total // DRAWS_PER_ROUND):
        for sample in model.sample(DRAWS_PER_ROUND, int(random.integers(2**32)), MAX_LENGTH):
            if queue := waiting.get(profile(sample), []):
                part, position = queue[-1]
                filled = _fill(sample, fillers[part])
                if filled and claim(filled):
                    negatives[part][position] = filled
                    queue.pop()
                    unmatched -= 1
        if unmatched <= UNMATCHED_SHARE * total:
            break
    return negatives


def _common_words(documents: list[Document]) -> set[str]:
    if len(documents) < MIN_DOCUMENTS:
        documents = [[sentence] for sentence in flatten(documents)]
    spread = Counter(word for document in documents for word in set().union(*document))
    return {word for word, count in spread.items() if count >= MIN_WORD_DOCUMENTS}


def _placeholder(word: str) -> str:
    """Rare words that look alike share one, so a filled sample still reads well locally."""
    if any(character.isdigit() for character in word):
        kind = "number"
    elif word[0].isupper():
        kind = "capital"
    elif not word[0].isalpha():
        kind = "symbol"
    elif "-" in word:
        kind = "hyphen"
    else:
        kind = next((end for end in ("ing", "ed", "ly") if word.endswith(end)), word[-1])
    return _PLACEHOLDER + kind


def _fillers(
    reals: list[Sentence], mask: Callable[[Sentence], Sentence], random: np.random.Generator
) -> dict[str, Iterator[str]]:
    """For each placeholder, its words in these sentences, shuffled and without end."""
    words = defaultdict(list)
    for real in reals:
        for word, masked in zip(real, mask(real), strict=True):
            if masked != word:
                words[masked].append(word)
    for occurrences in words.values():
        random.shuffle(occurrences)
    return {placeholder: cycle(occurrences) for placeholder, occurrences in words.items()}


def _fill(sample: Sentence, fillers: dict[str, Iterator[str]]) -> Sentence | None:
    if any(word.startswith(_PLACEHOLDER) and word not in fillers for word in sample):
        return None
    return [next(fillers[word]) if word in fillers else word for word in sample]
