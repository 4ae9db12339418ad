import math
import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from features import word_context
from features.analysis import Analyzer
from features.registry import resolve
from features.word_model import WordModel
from features.word_vocabulary import MARKS

SETS = resolve("Wcontext,Wtopic,Wrare,Wpair")
FILLERS = [f"filler{number}" for number in range(100)]
TOPICS = [[f"{topic}{number}" for number in range(8)] for topic in ("sea", "farm", "sky")]
CLOSER = {"either": "or", "neither": "nor"}


def toy_sentence(rng):
    """Its first word decides its last, and the three before that share a topic."""
    opener = rng.choice(list(CLOSER))
    topical = rng.sample(rng.choice(TOPICS), 3)
    return [opener, *rng.choices(FILLERS, k=16), *topical, CLOSER[opener]]


@pytest.fixture(scope="module")
def toy_text():
    rng = random.Random(0)
    return [toy_sentence(rng) for _ in range(1500)]


@pytest.fixture(scope="module")
def toy_model(toy_text, tmp_path_factory):
    classes = {"either": 0, "neither": 1, "or": 2, "nor": 3} | dict.fromkeys(FILLERS, 4)
    classes |= {word: 5 for topic in TOPICS for word in topic}
    path = tmp_path_factory.mktemp("words") / "toy.words"
    WordModel.learn(toy_text, classes).save(path, "toy text")
    return WordModel.load(path)


def events(sentences):
    """Each sentence's events of every set, under the bundled model."""
    batch = Analyzer(cache=False).analyze(sentence.split() for sentence in sentences)
    counted = [feature_set.count(batch) for feature_set in SETS]
    return [
        [event for found in counted for event in found.of_sentence(position)]
        for position in range(len(sentences))
    ]


def value(sentence, name):
    return sum(event[1] for event in events([sentence])[0] if event[0] == name)


def spans(sentence, name):
    return [event[2:] for event in events([sentence])[0] if event[0].startswith(name)]


def test_only_the_full_model_learns_a_distant_dependency(toy_model):
    rng = random.Random(1)
    text = toy_model.vocabulary.encode(toy_sentence(rng) for _ in range(100))
    closers = text.positions == 20
    near, full = toy_model.context.logprobs(text, toy_model.vocabulary)[:, closers]
    assert near.mean() < math.log(0.55)  # it can only guess between two closers
    assert full.mean() > math.log(0.85)


def test_probabilities_of_classes_and_of_words_sum_to_one(toy_model, toy_text):
    vocabulary = toy_model.vocabulary
    for length in (0, 1, 18, 21):
        start = vocabulary.encode([toy_text[0][:length]]).words[:-1]
        texts = [[*start, word, 0] for word in range(len(vocabulary.words))]
        text = vocabulary.text(np.concatenate(texts))
        last = np.arange(len(texts)) * (length + 2) + length
        share = vocabulary.counts[text.words] / vocabulary.class_counts[text.classes]
        near, full = toy_model.context.logprobs(text, vocabulary) + np.log(share)
        for logprobs in (near, full, toy_model.pairs.logprobs(text, vocabulary, near)):
            assert np.exp(logprobs[last]).sum() == pytest.approx(1, abs=1e-5)


def test_a_descent_step_follows_the_gradient_of_the_scores():
    rng = np.random.default_rng(0)
    cue_count = word_context.NEAR_CUES + 1 + len(word_context.FADING)
    classes = np.array([1, 2, 1, 0, 2, 1, 0])
    rows = np.arange(len(classes) * cue_count, dtype=np.int32).reshape(len(classes), -1)
    errors = rng.normal(size=(2, len(classes), 3)).astype(np.float32)
    stepped = np.zeros((rows.size, 3), np.float32)
    squares = np.full_like(stepped, 1e8)  # so large that Adagrad's scaling is constant
    word_context._descend(stepped, squares, rows, classes, errors)
    for row in range(rows.size):
        unit = np.zeros_like(stepped)
        unit[row] = 1
        steps, prior = np.ones(cue_count, np.float32), np.zeros(3, np.float32)
        memory = np.zeros((len(word_context.FADING), 3), np.float32)
        slope = word_context._scores(unit, steps, prior, rows, classes, memory)
        is_far = row % cue_count >= word_context.NEAR_CUES
        rate = word_context.FAR_RATE if is_far else word_context.NEAR_RATE
        gradient = (slope * errors)[int(is_far)].sum(axis=0)
        assert stepped[row] * 1e4 == pytest.approx(-rate * gradient, abs=1e-5)


def test_words_of_one_topic_are_closer_than_any_others(toy_model):
    numbers = np.array([toy_model.vocabulary.index[word] for topic in TOPICS for word in topic])
    one, other = np.triu_indices(len(numbers), 1)
    similarity = toy_model.topics.similarity(numbers[one], numbers[other])
    same_topic = one // 8 == other // 8
    assert similarity[same_topic].min() > similarity[~same_topic].max()


def test_stored_pair_counts_are_those_of_the_text(toy_model, toy_text):
    def pairs(sentences):
        return [pair for tokens in sentences for pair in pairwise([None, *tokens, None])]

    counts = Counter(pairs(toy_text))
    queries = [*toy_text[:50], toy_text[0][::-1]]
    expected = [counts[pair] if counts[pair] > 1 else 0 for pair in pairs(queries)]
    assert toy_model.pairs.seen(toy_model.vocabulary.encode(queries)).tolist() == expected


def test_unknown_words_stand_for_their_shapes(toy_model):
    tokens = ["Either", "Either", "NOR", "7th", "zorbing", "<s>", "猫"]
    found = [toy_model.vocabulary.words[w] for w in toy_model.vocabulary.encode([tokens]).words]
    assert found == [
        "either",
        "(Name)",
        "nor",
        "(number)",
        "(-ing)",
        "(other)",
        "(other)",
        MARKS[0],
    ]


def test_events_stay_within_their_sentence_and_ignore_its_neighbours():
    sentences = [
        "The keeper -LRB- a retired `` sailor , lit the lamp",
        "",
        "lamp",
        "猫 <s> </s> UNK",
        "the keeper rowed , and " * 300,
        "A storm closed the harbour for two days .",
    ]
    for sentence, together in zip(sentences, events(sentences), strict=True):
        (alone,) = events([sentence])
        assert [(name, *span) for name, _, *span in together] == [
            (name, *span) for name, _, *span in alone
        ]
        assert [event[1] for event in together] == pytest.approx([e[1] for e in alone], abs=1e-4)
        size = len(sentence.split())
        for _, amount, start, end in together:
            assert math.isfinite(amount)
            assert 0 <= start < end <= size or start == end == size == 0
    assert events([]) == []


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        (
            "total far gain",
            "When the old bridge was closed , the town built a ferry .",
            "When the old bridge was closed in the town of the ferry .",
        ),
        ("total near fit", "She has written a letter .", "She has wrote letter a ."),
        ("total word fit", "It depends on the weather .", "It depends at the weather ."),
    ],
)
def test_the_bundled_model_prefers_good_english(name, good, bad):
    assert value(good, name) > value(bad, name)


def test_events_point_at_their_words():
    sentence = "The Glimmerwick goverment sold the the Glimmerwick mill ."
    assert spans(sentence, "misspelt") == [(2, 3)]
    assert spans(sentence, "repeated at distance 3 to 8, unknown (Name)") == [(6, 7)]
    assert spans("They sold the the mill .", "worst word fit") == [(2, 4)]


def test_a_related_word_matches_better_than_a_stray_one():
    def best_match(last_word):
        found = events([f"The violin was in the {last_word}"])[0]
        (name,) = (event[0] for event in found if event[0].startswith("best match"))
        return float(name.replace("under ", "").split()[2])

    assert best_match("orchestra") > best_match("midfield") + 0.3
