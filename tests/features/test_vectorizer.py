"""The ways in for other people's pipelines: the scikit-learn transformer and the command."""

import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import load_npz
from sklearn.base import clone
from sklearn.datasets import load_svmlight_file
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import tsg
from features import FragmentVectorizer, extract
from features.registry import BUNDLES, SETS
from tsg.errors import InputError

PEOPLE = ["the baker", "my aunt", "our guide", "a pilot", "his friend", "that child"]
STATEMENTS = [f"Today {person} can swim." for person in PEOPLE]
QUESTIONS = [f"Can {person} swim today?" for person in PEOPLE]


def test_words_equal_scikit_learns_own_counts():
    ours, theirs = FragmentVectorizer("BOW"), CountVectorizer(analyzer=tsg.tokenize)
    assert (ours.fit_transform(STATEMENTS) != theirs.fit_transform(STATEMENTS)).nnz == 0
    assert (ours.transform(QUESTIONS) != theirs.transform(QUESTIONS)).nnz == 0
    assert list(ours.get_feature_names_out()) == [
        f"BOW:{w}" for w in theirs.get_feature_names_out()
    ]


def test_sentences_token_lists_and_documents_agree():
    vectorizer = FragmentVectorizer()
    sentences = vectorizer.fit_transform(STATEMENTS).toarray()
    assert (vectorizer.transform(map(tsg.tokenize, STATEMENTS)).toarray() == sentences).all()
    assert (vectorizer.transform([" ".join(STATEMENTS)]).toarray() == sentences.sum(axis=0)).all()
    assert vectorizer.transform([]).shape == (0, sentences.shape[1])


def test_it_survives_clone_grid_search_and_pickle():
    pipeline = clone(make_pipeline(FragmentVectorizer(n_jobs=2), LogisticRegression()))
    search = GridSearchCV(pipeline, {"fragmentvectorizer__features": ["l", "RT,F"]}, cv=2)
    search.fit(np.array(STATEMENTS + QUESTIONS), [0] * 6 + [1] * 6)
    assert search.best_params_ == {"fragmentvectorizer__features": "RT,F"}
    restored = pickle.loads(pickle.dumps(search.best_estimator_))
    assert list(restored.predict(["Can her cousin swim today?", "Today we can swim."])) == [1, 0]


def test_misuse_is_named():
    with pytest.raises(NotFittedError):
        FragmentVectorizer().transform(STATEMENTS)
    with pytest.raises(InputError, match="one string"):
        FragmentVectorizer("l").fit("Owls hunt.")
    with pytest.raises(InputError, match="not a table"):
        FragmentVectorizer("l").fit(np.array(STATEMENTS)[:, None])


def test_the_command_writes_files_that_others_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("train.txt").write_text("1\tb a b\n-1\t\n2.5\t# c\n")
    Path("test.txt").write_text("b z\n")
    for output in ("train.svm", "train.npz"):
        extract.main(["train.txt", "--labelled", "--features", "l,BOW", "-o", output])
    extract.main(["test.txt", "--features", "l,BOW", "--columns", "train.svm.names", "-o", "t.svm"])

    expected = [[0, 1, 2, 0, 3], [0] * 5, [1, 0, 0, 1, 2]]
    matrix, labels = load_svmlight_file("train.svm", zero_based=False)
    assert matrix.toarray().tolist() == load_npz("train.npz").toarray().tolist() == expected
    assert labels.tolist() == np.load("train.npz")["labels"].tolist() == [1, -1, 2.5]
    assert Path("train.npz.names").read_text() == "BOW:#\nBOW:a\nBOW:b\nBOW:c\nl:length\n"
    assert Path("t.svm").read_text() == "0 3:1 5:2\n"

    with pytest.raises(SystemExit, match="line 1: 'BOW:#' is not a column"):
        extract.main(["test.txt", "--features", "l", "--columns", "train.svm.names", "-o", "t.svm"])
    with pytest.raises(SystemExit, match="line 1: expected a number"):
        extract.main(["test.txt", "--features", "l", "--labelled", "-o", "t.svm"])


def test_the_manual_lists_every_set_and_bundle():
    manual = (Path(__file__).parents[2] / "docs" / "features.md").read_text(encoding="utf-8")
    section = manual.split("## Sets")[1].split("\n## ")[0]
    assert set(re.findall(r"^\| `(\w+)` \|", section, re.M)) == {*SETS, *BUNDLES}
