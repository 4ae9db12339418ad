"""Matrices against plain counters, and the paper's sets against a grammar small enough to check."""

import math
import random
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import tsg
from features import matrix as matrix_module
from features.extractor import Extractor, Reading
from features.keys import KeyTable, name_keys
from features.matrix import Counts, Vocabulary
from features.ngram import NgramModel
from features.registry import SETS, resolve
from tsg.errors import InputError

FRAGMENTS = """\
1.0 (TOP S)
0.5 (S NP VP)
0.5 (S NP (VP (V _hunt_) NP))
0.5 (NP (N _owls_))
0.5 (NP (N _mice_))
0.5 (VP (V _hide_))
0.5 (VP (V _hunt_) NP)
"""


@pytest.fixture(scope="module")
def tiny_grammar(tmp_path_factory):
    path = tmp_path_factory.mktemp("grammar") / "tiny.prb"
    path.write_text(FRAGMENTS)
    return tsg.Grammar.load(path)


def as_dicts(matrix, names):
    return [{names[i]: v for i, v in zip(row.indices, row.data, strict=True)} for row in matrix]


def features_of(extractor, rows):
    counts = Counts(extractor, rows)
    return as_dicts(counts.matrix(), counts.names)


def random_sentences(count, seed=0):
    chance = random.Random(seed)
    words = [f"w{number}" for number in range(40)] + ["é", "<s>", "a:b"]
    return [chance.choices(words, k=chance.randrange(9)) for _ in range(count)]


def test_the_papers_tsg_features_of_a_known_derivation(tiny_grammar):
    parsed, unparsed, empty = features_of(
        Extractor.create("l,ST,RT,F", tiny_grammar), ["owls hunt mice", "hunt hunt", ""]
    )
    assert parsed == {
        "l:length": 3,
        "ST:logprob": pytest.approx(math.log(0.5**3)),
        "RT:(TOP S)": 1,
        "RT:(S NP (VP (V hunt) NP))": 1,
        "RT:(NP (N owls))": 1,
        "RT:(NP (N mice))": 1,
        "Fn:1": 3,
        "Fn:3": 1,
        "Fl:0": 1,
        "Fl:1": 3,
    }
    assert unparsed == {"l:length": 2, "ST:logprob": -24, "ST:unparsed": 1}
    assert empty == {"ST:unparsed": 1}


def test_events_point_at_their_words(tiny_grammar):
    batch = Extractor.create("RT", tiny_grammar).analyzer.analyze([[], ["owls", "hunt", "mice"]])
    assert ("(NP (N mice))", 1, 2, 3) in SETS["RT"].count(batch).of_sentence(1)
    spans = [event[2:] for event in SETS["R3"].count(batch).of_sentence(1)]
    assert spans == [(0, 1), (0, 2), (0, 3), (1, 3)]


def test_a_sentence_is_parsed_once_and_only_if_a_set_needs_it(toy_grammar, monkeypatch):
    parsed = []
    kbest = tsg.Parser.kbest
    monkeypatch.setattr(
        tsg.Parser,
        "kbest",
        lambda self, tokens, k: parsed.append(tokens) or kbest(self, tokens, k),
    )
    Counts(Extractor.create("l,R2", toy_grammar, cache=False), ["Owls hunt ."])
    assert parsed == []
    counts = Counts(Extractor.create("ST,SC,RT", toy_grammar, cache=False), ["Owls hunt .", "of"])
    assert parsed == [["Owls", "hunt", "."], ["of"]]
    assert counts.failures == {"no_parse": 1}


@pytest.mark.parametrize("name", sorted(SETS.keys() - {"SN"}))  # which would download its model
def test_every_set_is_finite_in_bounds_and_the_same_from_the_cache(name):
    sentences = [["We", "met", "(", "at", "last", ")", "."], [], ["very"] * 201, ["of", "the"]]
    model = NgramModel.estimate(sentences[:1])
    analyzer = Extractor.create(name, language_model=model).analyzer
    fresh, cached = (SETS[name].count(analyzer.analyze(sentences)) for _ in range(2))
    assert fresh.of_sentence(0) == cached.of_sentence(0)
    assert np.isfinite(fresh.values).all()
    lengths = np.array([len(tokens) for tokens in sentences])[fresh.sentences]
    assert ((fresh.starts >= 0) & (fresh.starts <= fresh.ends) & (fresh.ends <= lengths)).all()


def test_scores_are_the_language_models():
    sentences = random_sentences(30)
    model = NgramModel.estimate(sentences)
    matrix = Counts(Extractor.create("S2,S3", language_model=model), sentences).matrix().toarray()
    expected = [model.logprobs(sentences, order) for order in (2, 3)]
    np.testing.assert_allclose(matrix.T, expected, rtol=1e-6)
    with pytest.raises(InputError, match="language model is needed for S3"):
        Extractor.create("l,S3")


@pytest.mark.parametrize("memory", [1, 10**8])
def test_counts_equal_a_plain_counter_in_memory_and_on_disk(memory, monkeypatch):
    monkeypatch.setattr(matrix_module, "MAX_COUNT_BYTES_IN_MEMORY", memory)
    sentences = random_sentences(450)
    expected = [
        Counter(f"BOW:{word}" for word in tokens)
        + Counter(f"R2:{a} {b}" for a, b in pairwise(["< s >", *tokens, "< /s >"]))
        for tokens in sentences
    ]
    counts = Counts(Extractor.create("R2,BOW"), sentences)
    assert counts.names == sorted(set().union(*expected))
    assert as_dicts(counts.matrix(), counts.names) == expected
    rows, columns = np.arange(150, 450, 7), np.arange(3, 90, 2)
    assert (counts.matrix(rows, columns) != counts.matrix()[rows][:, columns]).nnz == 0


def test_cut_offs_count_training_rows_only():
    sentences = random_sentences(450)
    bigrams = replace(SETS["R2"], min_rows=3)
    counts = Counts(replace(Extractor.create("l"), sets=[bigrams, SETS["l"]]), sentences)
    seen = Counter(
        pair for tokens in sentences[:300] for pair in set(pairwise(["< s >", *tokens, "< /s >"]))
    )
    columns = counts.columns([bigrams], counts.moments(np.arange(300)).frequency)
    expected = sorted(f"R2:{a} {b}" for (a, b), rows in seen.items() if rows >= 3)
    assert [counts.names[column] for column in columns] == expected


def test_fixed_columns_pass_over_new_features():
    vocabulary = Vocabulary(["BOW:b", "BOW:a", "l:length"])
    matrix = vocabulary.matrix(Extractor.create("l,BOW"), ["a c a", "c"])
    assert matrix.toarray().tolist() == [[0, 2, 3], [0, 0, 1]]
    assert vocabulary.find(["a", "length"], SETS["BOW"]).tolist() == [1, -1]


def test_a_document_is_the_sum_or_mean_of_its_sentences():
    document = "Dr. Osei left. We stayed. " * 150
    (summed,) = features_of(Extractor.create("l", reading=Reading(documents=True)), [document])
    (mean,) = features_of(Extractor.create("l", reading=Reading(False, True, True)), [document])
    assert (summed, mean) == ({"l:length": 150 * 7}, {"l:length": 3.5})


def test_two_jobs_give_the_same_matrix():
    sentences, extractor = random_sentences(700), Extractor.create("l,R3")
    alone = Counts(extractor, sentences)
    with tsg.workers(2):
        together = Counts(extractor, sentences)
    assert together.names == alone.names
    assert (together.matrix() != alone.matrix()).nnz == 0


@pytest.mark.parametrize(
    ("rows", "cause"), [("Tea cools", "one string"), ([["Tea", " "]], "token")]
)
def test_bad_rows_are_named(rows, cause):
    with pytest.raises(InputError, match=cause):
        Counts(Extractor.create("l"), rows)


def test_set_names():
    assert [found.name for found in resolve("l, F,Fn")] == ["Fl", "Fn", "l"]
    with pytest.raises(InputError, match=r"no feature set 'rt'; choose from .*RT"):
        resolve("l,rt")


def test_the_key_table_numbers_as_a_dict_does():
    chance, table, numbers = random.Random(1), KeyTable(), {}
    for size in (0, 1, 5, 300, 2000, 40):
        names = [str(chance.randrange(1500)) for _ in range(size)]
        assert table.find(name_keys(names)).tolist() == [numbers.get(name, -1) for name in names]
        expected = [numbers.setdefault(name, len(numbers)) for name in names]
        assert table.add(name_keys(names)).tolist() == expected


def test_a_dask_cluster_gives_the_same_matrix(tiny_grammar):
    distributed = pytest.importorskip("distributed")
    sentences = ["owls hunt mice", "mice hide", "hide"] * 150
    extractor = Extractor.create("l,ST,RT,F", tiny_grammar, cache=False)
    cluster = distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    )
    with cluster, tsg.workers(scheduler=cluster.scheduler_address):
        remote = features_of(extractor, sentences)
    assert remote == features_of(extractor, sentences)


def test_the_column_names_are_not_written_over_the_input(tmp_path, call):
    source = tmp_path / "birds.names"
    source.write_text("Barn owl\n")
    done = call("features.extract", source, "-o", tmp_path / "birds", "--features=l", check=False)
    assert "is also an input" in done.stderr
    assert source.read_text() == "Barn owl\n"
