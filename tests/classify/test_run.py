"""The command from end to end, and the classifiers and report that it saves."""

import csv
import json
import random
from html.parser import HTMLParser

import numpy as np
import pytest

from classify import run
from classify.classifier import Classifier
from classify.experiment import compare
from classify.labelled import load_task
from features.ngram import NgramModel
from tsg import storage
from tsg.errors import InputError
from tsg.grammar import Grammar

NOUNS = ["cook", "nurse", "child", "farmer", "singer", "judge", "dog", "clerk"]
HOSTILE = "<script>alert(1)</script>"


def table(path, rows, header=("label", "text")):
    with path.open("w", newline="") as stream:
        csv.writer(stream).writerows([header, *rows])
    return str(path)


def word_order_rows():
    """Each sentence and its reversal, which no bag of words can tell apart."""
    pairs = [(a, b) for a in NOUNS for b in NOUNS]
    bad = [["bad", f"{b} a saw {a} The ."] for a, b in pairs]
    return bad + [["good", f"The {a} saw a {b} ."] for a, b in pairs]


def run_json(capsys, *arguments):
    run.main([*map(str, arguments), "--json"])
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("options", [[], ["--svm", "--refit"]])
def test_a_comparison_and_its_saved_classifiers(options, tmp_path, capsys):
    data = table(tmp_path / "data.csv", word_order_rows())
    sets = ["--features", "l", "--features", "l,R2"]
    length, bigrams = run_json(capsys, "--data", data, *sets, "-o", tmp_path / "out", *options)
    assert (length["features"], length["n_features"], bigrams["features"]) == ("l", 1, "l,R2")
    assert bigrams["dev_accuracy"] == bigrams["test_accuracy"] == 100
    assert max(length["test_accuracy"], bigrams["control_accuracy"]) < 65
    assert bigrams["C"] == max(bigrams["sweep"], key=lambda step: step["dev"])["C"]

    best = Classifier.load(tmp_path / "out")
    assert best.settings["features"] == "l,R2"
    good, bad = best.probabilities(["The owl saw a vole.", "vole a saw owl The."])[:, 1]
    assert good > 0.7 > 0.3 > bad


def test_test_rows_shape_nothing_but_the_test_score(tmp_path):
    rows = word_order_rows()
    random.Random(0).shuffle(rows)
    table(tmp_path / "train.csv", rows[:80])
    table(tmp_path / "dev.csv", rows[80:100])
    flipped = [[{"good": "bad", "bad": "good"}[label], f"Well , {text}"] for label, text in rows]
    results = []
    for test_rows in (rows[100:], flipped[100:]):
        table(tmp_path / "test.csv", test_rows)
        results += compare(load_task(tmp_path), ["l,R2"]).results
    first, second = (result.classifier for result in results)
    assert first.vocabulary.names == second.vocabulary.names
    assert first.calibration == second.calibration
    assert (first.model.weights == second.model.weights).all()


def test_a_saved_classifier_holds_its_models(tmp_path, monkeypatch):
    task = load_task(table(tmp_path / "data.csv", word_order_rows()))
    model = NgramModel.estimate([["The", "owl", "saw", "a", "dog", "."]])
    (result,) = compare(task, ["l,S3,ST,RT,F"], language_model=model).results
    result.classifier.save(tmp_path / "whole")
    result.classifier.save(tmp_path / "slim", embed_grammar=False)
    rows = [task.rows[row] for row in task.test_rows]
    assert Classifier.load(tmp_path / "slim").scores(rows) == pytest.approx(
        result.test_scores, 1e-3
    )

    monkeypatch.setattr(Grammar, "load", lambda path=None: Grammar({}, {"other": np.zeros(1)}))
    assert Classifier.load(tmp_path / "whole").scores(rows) == pytest.approx(
        result.test_scores, 1e-3
    )
    with pytest.raises(InputError, match="another release"):
        Classifier.load(tmp_path / "slim")


def test_bad_classifier_files_are_named(tmp_path):
    storage.save(tmp_path / "newer", "classifier", 99, {}, {})
    (tmp_path / "cut").write_bytes((tmp_path / "newer").read_bytes()[:90])
    (tmp_path / "text").write_text("weights")
    faults = {
        "newer": "newer tsgkit",
        "cut": "truncated",
        "text": "not a tsgkit",
        "": "not a folder",
    }
    for name, message in faults.items():
        with pytest.raises(InputError, match=message):
            Classifier.load(tmp_path / name)


def test_many_classes_of_documents_over_grouped_folds(tmp_path, capsys):
    chance = random.Random(0)
    habits = {"Ada": "indeed", "Bo": "perhaps", "Cy": "alas"}
    rows = [
        [author, f"The {chance.choice(NOUNS)} left at {book}. It rained, {habit}.", book]
        for author, habit in habits.items()
        for book in range(24)
    ]
    data = table(tmp_path / "data.csv", rows, ("author", "text", "book"))
    options = ["--label-column", "author", "--group-column", "3", "--folds", "3"]
    (result,) = run_json(capsys, "--data", data, "--features", "R2", *options, "-o", tmp_path)
    assert (result["metric"], result["test_macro_f1"]) == ("macro_f1", 100)
    classifier = Classifier.load(tmp_path / "R2.classifier")
    assert classifier.extractor.reading.documents
    assert classifier.predict(["We left. It snowed, perhaps."]) == ["Bo"]


def test_ratings_come_back_on_their_own_scale(tmp_path, capsys):
    rows = [[4 - n % 7 / 2, f"row{n}" + " um" * (n % 7)] for n in range(140)]
    data = table(tmp_path / "data.csv", rows)
    (result,) = run_json(capsys, "--data", data, "--features", "l", "-o", tmp_path)
    assert (result["test_pearson"], result["test_accuracy"]) == (pytest.approx(1), None)
    assert Classifier.load(tmp_path).predict(["so um um"]) == pytest.approx([3], abs=1e-3)


def test_the_report_draws_fragments_and_keeps_text_as_text(tmp_path, capsys):
    rows = [[HOSTILE * (label == "bad") + label, text] for label, text in word_order_rows()]
    table(tmp_path / "train.csv", rows[::2])
    table(tmp_path / "dev.csv", rows[1::4])
    table(tmp_path / "test.csv", [*rows[3::4], ["good", f"{HOSTILE} {rows[0][1]}"]])
    run.main(["--data", str(tmp_path), "--features", "RT,R2", "-o", str(tmp_path / "out")])
    assert "bag-of-words control" in capsys.readouterr().out

    tags, texts, page = [], [], HTMLParser()
    page.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    page.handle_data = texts.append
    page.feed((tmp_path / "out" / "report.html").read_text(encoding="utf-8"))
    assert not [tag for tag, fields in tags if tag == "script" or {"src", "href"} & set(fields)]
    assert f"{HOSTILE} {rows[0][1]}" in texts  # the one mistake
    assert any(text.startswith("NP") for text in texts)  # a node of a drawing
    assert sum(tag == "polyline" for tag, _ in tags) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--features", "l,XX"], "no feature set 'XX'"),
        (["--features", "S3", "--data", "data.csv"], "--lm"),
        (["--features", "l", "--data", "absent.csv"], "absent.csv"),
        (["--features", "l", "--data", "."], "no train table"),
    ],
)
def test_errors_are_one_line(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table(tmp_path / "data.csv", word_order_rows())
    with pytest.raises(SystemExit, match=f"^error: .*{message}"):
        run.main(arguments)


def test_on_the_sample_corpus_fragments_beat_the_control(capsys):
    (result,) = run_json(capsys)
    assert result["features"] == "l,RT,F"
    assert result["test_interval"][0] > result["control_accuracy"]
