import math
import pickle
import random
import sys
from collections import Counter, defaultdict
from itertools import product

import numpy as np
import pytest

from features.ngram import NgramModel
from features.ngram_files import load_language_model, restore_language_model
from features.ngram_trie import END
from tsg import storage
from tsg.errors import InputError

OPEN, CLOSE = object(), object()
TINY = [["owls", "hunt"], ["mice", "hide"], ["owls", "hide", "mice"], ["hunt"]]
MARKS = [["<s>", "owls", "</s>"], ["<unk>", "<UNK>", "\\<s>", "UNK"], ["owls", "<s>"]]

BACKOFF_ARPA = f"""made by hand

\\data\\
ngram 1=4
ngram 2=2

\\1-grams:
-99\t<s>\t{math.log10(0.2 / 0.75)}
{math.log10(0.5)}\ttock
{math.log10(0.25)}\ttick\t{math.log10(0.9 / 0.5)}
{math.log10(0.25)}\t</s>

\\2-grams:
-1\ttick tock
{math.log10(0.8)}\t<s> tick

\\end\\
"""


def random_text(seed, sentences, vocabulary):
    rng = random.Random(seed)
    words = [f"w{rank}" for rank in range(vocabulary)]
    weights = [(rank + 1) ** -1.3 for rank in range(vocabulary)]
    return [rng.choices(words, weights, k=rng.randint(1, 8)) for _ in range(sentences)]


class PlainKneserNey:
    """Chen and Goodman's equations over dictionaries."""

    def __init__(self, sentences, order):
        self.order = order
        raw = Counter()
        for tokens in sentences:
            padded = (OPEN, *tokens, CLOSE)
            for end in range(2, len(padded) + 1):
                raw.update(padded[start:end] for start in range(max(end - order, 0), end))
        neighbours = Counter(ngram[1:] for ngram in raw)
        self.after = defaultdict(dict)
        seen = Counter()
        for ngram, count in raw.items():
            if len(ngram) < order and ngram[0] is not OPEN:
                count = neighbours[ngram]
            self.after[ngram[:-1]][ngram[-1]] = count
            seen[len(ngram), count] += 1
        self.discounts, self.estimated = {}, 0
        for length in range(1, order + 1):
            n1, n2, n3, n4 = (seen[length, count] for count in (1, 2, 3, 4))
            self.discounts[length] = [0, 0.5, 1, 1.5]
            if n1 and n2 and n3 and n4:
                y = n1 / (n1 + 2 * n2)
                found = [1 - 2 * y * n2 / n1, 2 - 3 * y * n3 / n2, 3 - 4 * y * n4 / n3]
                if min(found) > 0:
                    self.discounts[length] = [0, *found]
                    self.estimated += 1

    def probability(self, context, word):
        counts = self.after[context]
        lower = self.probability(context[1:], word) if context else 1 / (len(counts) + 1)
        if not counts:
            return lower
        discount = self.discounts[len(context) + 1]
        spare = sum(discount[min(count, 3)] for count in counts.values())
        count = counts.get(word, 0)
        return (count - discount[min(count, 3)] + spare * lower) / sum(counts.values())

    def token_logprobs(self, tokens, order):
        padded = (OPEN, *tokens, CLOSE)
        return [
            math.log(self.probability(padded[max(end + 1 - order, 0) : end], padded[end]))
            for end in range(1, len(padded))
        ]


def assert_frequencies(samples, probabilities):
    counts = Counter(map(tuple, samples))
    assert set(counts) <= set(probabilities)
    total = sum(probabilities.values())
    for sentence, probability in probabilities.items():
        expected = len(samples) * probability / total
        assert abs(counts[sentence] - expected) < 4.5 * math.sqrt(expected) + 2, sentence


def known_word_probabilities(model, lengths):
    """Of every sentence of those lengths, when an unknown word is drawn again."""
    probabilities = {}
    for length in lengths:
        for sentence in product(model.words, repeat=length):
            probability = math.exp(model.logprobs([sentence])[0])
            for end in range(length + 1):
                unknown = model.token_logprobs([[*sentence[:end], "unseen"]])[0][end]
                probability /= 1 - math.exp(unknown)
            probabilities[sentence] = probability
    return probabilities


@pytest.mark.parametrize("order", [2, 3, 4, 6])
@pytest.mark.parametrize("size", [1, 12, 600])
def test_scores_match_the_plain_equations(order, size):
    text = random_text(order, size, 300)
    model, plain = NgramModel.estimate(iter(text), order), PlainKneserNey(text, order)
    assert size < 600 or plain.estimated >= 2
    queries = [*text[:10], *random_text(99, 20, 400), []]
    for lower in range(1, order + 1):
        for tokens, scores in zip(queries, model.token_logprobs(queries, lower), strict=True):
            assert scores == pytest.approx(plain.token_logprobs(tokens, lower), abs=1e-5)


@pytest.mark.parametrize("order", [2, 3, 5])
@pytest.mark.parametrize("text", [TINY, MARKS, [["a"]], [["a"] * 9] * 7, random_text(0, 300, 40)])
def test_distributions_sum_to_one(text, order):
    model = NgramModel.estimate(text, order)
    for context in [[], ["unseen"], text[0], text[-1][:2], text[0][::-1]]:
        endings = [context, *([*context, word] for word in [*model.words, "unseen"])]
        scores = [scores[len(context)] for scores in model.token_logprobs(endings)]
        assert np.isfinite(scores).all()
        assert np.exp(scores).sum() == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("order", [2, 3, 4])
def test_samples_have_the_models_frequencies(order):
    model = NgramModel.estimate(TINY, order)
    samples = model.sample(40_000, seed=1, max_length=3)
    assert_frequencies(samples, known_word_probabilities(model, [1, 2, 3]))


def test_the_seed_decides_the_samples():
    model = NgramModel.estimate(TINY)
    assert model.sample(50, seed=3) == model.sample(50, seed=3) != model.sample(50, seed=4)
    assert model.sample(0, seed=3) == []


def test_a_model_that_never_ends_a_sentence_is_refused():
    model = NgramModel.estimate(TINY)
    model.trie.logprob[model.trie.symbol == END] = -np.inf
    with pytest.raises(InputError, match="hardly ever ends"):
        model.sample(1, seed=0, max_length=5)


@pytest.mark.parametrize("order", [2, 3, 6])
def test_kenlm_gives_our_scores_from_our_arpa_file(tmp_path, order):
    kenlm = pytest.importorskip("kenlm")
    model = NgramModel.estimate(random_text(5, 400, 100), order)
    model.write_arpa(tmp_path / "model.arpa")
    oracle = kenlm.Model(str(tmp_path / "model.arpa"))
    queries = random_text(6, 100, 130)
    expected = [oracle.score(" ".join(tokens)) * math.log(10) for tokens in queries]
    assert model.logprobs(queries) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", ["model.arpa", "model.gz"])
def test_an_arpa_file_scores_and_is_stored_like_its_model(tmp_path, name):
    pytest.importorskip("kenlm")
    model = NgramModel.estimate(MARKS + random_text(7, 200, 50))
    model.write_arpa(tmp_path / name)
    loaded = load_language_model(tmp_path / name)
    (tmp_path / name).unlink()
    queries = MARKS + random_text(8, 30, 70)
    copies = [loaded, pickle.loads(pickle.dumps(loaded))]
    for original in (model, loaded):
        storage.save(tmp_path / "stored", "test", 1, {}, original.to_arrays())
        copies.append(restore_language_model(storage.load(tmp_path / "stored", "test", 1)[1]))
    for copy in copies:
        for order in (1, 2, None, 5):
            expected = model.logprobs(queries, order)
            assert copy.logprobs(queries, order) == pytest.approx(expected, abs=1e-4)


def test_words_spelt_like_marks_are_ordinary():
    renamed = [[f"word{word}" for word in tokens] for tokens in MARKS]
    expected = NgramModel.estimate(renamed).logprobs(renamed)
    assert NgramModel.estimate(MARKS).logprobs(MARKS) == pytest.approx(expected)


def test_text_as_people_save_it_gives_the_clean_model(tmp_path):
    path = tmp_path / "text.txt"
    path.write_bytes("\ufeffOwls  hunt.\r\n\r\nMice\u00a0don’t\thide.".encode())
    clean = [["Owls", "hunt", "."], ["Mice", "do", "n't", "hide", "."]]
    expected = NgramModel.estimate(clean).logprobs(clean)
    assert load_language_model(path).logprobs(clean) == pytest.approx(expected)


def test_an_arpa_file_with_remarks_and_windows_line_ends(tmp_path):
    pytest.importorskip("kenlm")
    path = tmp_path / "clock.lm"
    path.write_text(BACKOFF_ARPA, encoding="utf-8-sig", newline="\r\n")
    assert load_language_model(path).logprobs([["tick"]]) == pytest.approx([math.log(0.36)])


def test_without_kenlm_an_arpa_file_is_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "kenlm", None)
    (tmp_path / "model").write_text(BACKOFF_ARPA)
    with pytest.raises(InputError, match="pip install kenlm"):
        load_language_model(tmp_path / "model")


@pytest.mark.parametrize(
    ("content", "cause"),
    [("\n \n", "no text"), (BACKOFF_ARPA[:120], "kenlm"), ("mmap lm cut short", "kenlm")],
)
def test_unusable_files_are_named(tmp_path, content, cause):
    (tmp_path / "mine").write_text(content)
    with pytest.raises(InputError, match=f"mine.*{cause}"):
        load_language_model(tmp_path / "mine")


@pytest.mark.parametrize(
    ("text", "order", "cause"),
    [
        ([], 3, "no words"),
        (["owls hunt"], 3, "token lists"),
        (TINY, 1, "order"),
        (TINY, 7, "order"),
    ],
)
def test_bad_arguments_are_refused(text, order, cause):
    with pytest.raises(InputError, match=cause):
        NgramModel.estimate(text, order)
