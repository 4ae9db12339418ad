import math
import random
from collections import Counter
from itertools import pairwise

import pytest

from tsg.errors import InputError
from tsg.wordclasses import learn_word_classes


def log_likelihood(sentences, class_of):
    """Of the class bigram model, written out."""
    words = Counter(word for tokens in sentences for word in tokens)
    bigrams = Counter(
        pair
        for tokens in sentences
        for pair in pairwise(["edge", *map(class_of.get, tokens), "edge"])
    )
    totals = Counter()
    for (first, _), count in bigrams.items():
        totals[first] += count
    transitions = sum(n * math.log(n / totals[first]) for (first, _), n in bigrams.items())
    return transitions + sum(n * math.log(n / totals[class_of.get(w)]) for w, n in words.items())


def test_parts_of_speech_are_recovered():
    parts = [["the", "a", "one"], ["owl", "fox", "hen", "elk", "bee"], ["ran", "hid", "ate", "sat"]]
    rng = random.Random(0)
    classes = learn_word_classes(([rng.choice(part) for part in parts] for _ in range(300)), 3)
    found = [{word for word in classes if classes[word] == number} for number in range(3)]
    assert sorted(map(sorted, found)) == sorted(map(sorted, parts))


@pytest.mark.parametrize("seed", range(8))
def test_no_single_move_makes_the_text_likelier(seed):
    rng = random.Random(seed)
    weights = [1 / rank for rank in range(1, 21)]
    text = [rng.choices("abcdefghijklmnopqrst", weights, k=rng.randint(1, 6)) for _ in range(40)]
    classes = learn_word_classes(text, 4)
    reached = log_likelihood(text, classes)
    for word in classes:
        for number in range(4):
            assert log_likelihood(text, classes | {word: number}) < reached + 1e-5


def test_words_come_commonest_first_and_rare_ones_are_left_out():
    text = [["Rain", "rain", "<s>", "rain"]] * 3 + [["<s>", "hail", "hail"]]
    assert list(learn_word_classes(text).items()) == [("rain", 0), ("<s>", 1), ("Rain", 2)]
    assert learn_word_classes([]) == learn_word_classes([["once"], []]) == {}


@pytest.mark.parametrize(("text", "classes"), [(["a string"], 4), ([["fine"]], 0)])
def test_bad_arguments_are_refused(text, classes):
    with pytest.raises(InputError):
        learn_word_classes(text, classes)
