"""The sparse tagger's model of reading levels, on made-up words."""

import tracemalloc

import numpy as np

from features.span_templates import Templates, TokenTable
from tagger.levels import LevelModel, train_levels

WORDS = Templates(["word@first"], ["word"])


def table_of(texts):
    rows = [[str(word)] for text in texts for word in text]
    return TokenTable.from_rows(rows, [0] * len(rows), list(map(len, texts)))


def peak_bytes(count):
    """Of training on so many texts, whose vocabulary grows with their number."""
    table = table_of(np.random.default_rng(0).integers(5 * count, size=(count, 10)))
    tracemalloc.start()
    try:
        train_levels(WORDS, table, [[10.0]] * count, ["A1", "B1"] * (count // 2))
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_memory_grows_no_faster_than_the_data():
    peak_bytes(40)  # loads the kernels
    assert peak_bytes(2000) < 5 * peak_bytes(500)


def test_texts_that_share_no_word_go_by_their_measures():
    table, measures = table_of([["one"], ["two", "three"]]), [[1.0], [2.0]]
    levels, arrays = train_levels(WORDS, table, measures, ["A1", "B1"])
    easy, hard = LevelModel(levels, WORDS, arrays).predict(table, measures)
    assert easy["A1"] > 0.5 > hard["A1"]
