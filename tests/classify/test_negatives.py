"""Tasks built from real text: what is split from what, and which shortcuts are closed."""

from collections import Counter
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from classify.corpus import flatten, sample_documents, split_corpus, text_documents
from classify.negatives import build_task
from classify.trigram_negatives import trigram_negatives
from tsg.errors import InputError


@pytest.fixture(scope="module")
def documents():
    return list(sample_documents())


@pytest.fixture(scope="module")
def corpus(documents):
    return split_corpus(documents)


def grammar_learned_from(documents):
    sentences = set(map(tuple, flatten(documents)))
    return SimpleNamespace(was_trained_on=lambda tokens: tuple(tokens) in sentences)


def unknown_word_accuracy(task, corpus):
    """How well it does to call a sentence real when the language model lacks one of its words."""
    known = set().union(*flatten(corpus.background))
    return np.mean(np.array([not known.issuperset(row) for row in task.rows]) == task.gold)


def test_documents_stay_whole(documents, corpus):
    parts = [flatten(corpus.background), *corpus.classified]
    part_of = {tuple(s): number for number, part in enumerate(parts) for s in part}
    copies = Counter(map(tuple, flatten(documents)))
    for document in documents:
        own = [s for s in map(tuple, document) if copies[s] == 1 and s in part_of]
        assert len({part_of[sentence] for sentence in own}) == 1
    shares = [len(part) / len(part_of) for part in parts]
    assert shares == pytest.approx([0.5, 0.35, 0.075, 0.075], abs=0.01)


def test_both_shortcuts_are_closed_by_default(corpus):
    task = build_task(corpus)
    assert [len(row) for row in task.rows[::2]] == [len(row) for row in task.rows[1::2]]
    assert unknown_word_accuracy(task, corpus) == pytest.approx(0.5, abs=0.04)
    assert len(task.rows) > 2 * 0.95 * len(flatten(corpus.classified))
    scores = task.language_model().logprobs(task.rows)
    assert np.mean((scores > np.median(scores)) == task.gold) == pytest.approx(0.5, abs=0.04)

    reals = set(map(tuple, flatten(corpus.background + corpus.classified)))
    assert not reals & set(map(tuple, task.rows[1::2]))
    assert len(set(map(tuple, task.rows))) == len(task.rows)


def test_each_shortcut_can_be_left_open(corpus):
    task = build_task(corpus, partial(trigram_negatives, leave_open=["vocabulary"]))
    assert unknown_word_accuracy(task, corpus) > 0.75
    assert [len(row) for row in task.rows[::2]] == [len(row) for row in task.rows[1::2]]
    task = build_task(corpus, partial(trigram_negatives, leave_open=["length"]))
    assert unknown_word_accuracy(task, corpus) < 0.65
    assert np.var([len(row) for row in task.rows[1::2]]) > np.var([len(r) for r in task.rows[::2]])


def test_the_seed_decides_the_task(documents):
    def digest(seed):
        return build_task(split_corpus(documents[:20], seed=seed), seed=seed).digest()

    assert digest(1) == digest(1) != digest(2)


def test_the_grammars_training_sentences_go_to_the_language_model(documents):
    grammar = grammar_learned_from(documents[:80])
    corpus = split_corpus(documents, grammar)
    assert not any(map(grammar.was_trained_on, flatten(corpus.classified)))
    assert all(map(grammar.was_trained_on, flatten(corpus.background)))
    with pytest.raises(InputError, match=r"learned from [\d,]+ of these.*tsg\.sample.*--grammar"):
        split_corpus(documents, grammar_learned_from(documents[1:]))


def test_text_files_and_too_little_text(tmp_path):
    path = tmp_path / "text.txt"
    path.write_text("Dr. Osei left. We stayed.\n \nOwls hunt.\nOwls  hunt .\n")
    documents = list(text_documents([path]))
    assert [[len(sentence) for sentence in document] for document in documents] == [[4, 3], [3, 3]]
    with pytest.raises(InputError, match=r"at least 200 different sentences.*there are 3"):
        split_corpus(documents)
