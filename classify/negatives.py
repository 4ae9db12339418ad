"""A task from real text alone: each real sentence is paired with a made-up bad one."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from classify.corpus import Corpus, Sentence, flatten
from classify.labels import GRAMMATICALITY
from classify.task import Notify, Split, Task, quiet, sentence_key
from classify.trigram_negatives import trigram_negatives
from features.extractor import Reading
from features.ngram import NgramModel
from tsg.errors import InputError

MIN_PAIRS = 5  # in each split

# A source of negatives gives, for train, dev and test, one for each real sentence or None. It
# must pass each through `claim`, which accepts a sentence only if the task does not have it yet.
Claim = Callable[[Sentence], bool]
Source = Callable[[Corpus, Claim, np.random.Generator], Sequence[Sequence[Sentence | None]]]


def mixed(*sources: Source) -> Source:
    """A source in which these take turns. Where one has no negative, the next stands in."""

    def source(
        corpus: Corpus, claim: Claim, random: np.random.Generator
    ) -> list[list[Sentence | None]]:
        made = [each(corpus, claim, random) for each in sources]
        return [
            [
                next(filter(None, (offers * 2)[turn % len(sources) :]), None)
                for turn, offers in enumerate(zip(*parts, strict=True))
            ]
            for parts in zip(*made, strict=True)
        ]

    return source


def build_task(
    corpus: Corpus,
    source: Source = trigram_negatives,
    *,
    name: str = "real text",
    seed: int = 0,
    notify: Notify = quiet,
) -> Task:
    """Pair the corpus's sentences with negatives; one that gets none is dropped."""
    background = flatten(corpus.background)
    taken = set(map(sentence_key, background + flatten(corpus.classified)))

    def claim(sentence: Sentence) -> bool:
        size = len(taken)
        taken.add(sentence_key(sentence))
        return len(taken) > size

    negatives = source(corpus, claim, np.random.default_rng(seed))
    rows: list[Sentence] = []
    parts = []
    for part, reals, bad in zip(Split._fields, corpus.classified, negatives, strict=True):
        start = len(rows)
        for real, negative in zip(reals, bad, strict=True):
            if negative is not None:
                rows += [real, negative]
        if len(rows) - start < 2 * MIN_PAIRS:
            raise InputError(
                f"only {(len(rows) - start) // 2} negatives could be made for the {part} split; "
                "give more text, or more varied text: a few thousand sentences will do"
            )
        parts.append(np.arange(start, len(rows)))
    real_count = sum(map(len, corpus.classified))
    notify(
        f"paired {len(rows) // 2:,} real sentences with negatives and dropped "
        f"{real_count - len(rows) // 2:,} that got none; the language model read "
        f"{len(background):,} others"
    )
    gold = np.tile([1, 0], len(rows) // 2)
    model = partial(NgramModel.estimate, background)
    return Task(name, rows, gold, GRAMMATICALITY, [Split(*parts)], Reading(), None, model)
