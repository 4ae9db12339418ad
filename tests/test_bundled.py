"""What ships in data/."""

import json

import numpy as np
import pytest

import tsg
from tsg.files import bundled
from tsg.sample_corpus import LEVELS, TREES, passages


@pytest.mark.parametrize(
    ("name", "digest"),
    [("english.words", "f0f8df63cd8d0778"), ("english.errors", "5831ce61c161ed3e")],
)
def test_the_models_that_saved_classifiers_rely_on_do_not_change(name, digest):
    """Users' models do not hold these, so a new model needs a new name and new set names."""
    with np.load(bundled(name)) as stored:  # the checksum does not depend on the compressor
        assert json.loads(stored["header"].tobytes())["checksum"] == digest


def test_the_sample_corpus_is_even_and_its_trees_are_its_sentences():
    sentences = [sentence for passage in passages() for sentence in passage.sentences]
    assert [passage.level for passage in passages()] == sorted(LEVELS * 20)
    assert len(set(sentences)) == len(sentences) > 3000
    trees = map(tsg.Tree.from_string, bundled(TREES).read_text(encoding="utf-8").splitlines())
    assert [tree.leaves() for tree in trees] == list(map(tsg.tokenize, sentences))
