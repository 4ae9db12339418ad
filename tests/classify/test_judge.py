"""The judge in Python: the bundled one, and any classifier that classify.run saves."""

import itertools

import numpy as np
import pytest

from classify import Judge
from classify.blame import worst_spans
from classify.corpus import flatten, sample_documents
from classify.run import main as run
from tsg import Parser, tokenize, workers
from tsg.errors import InputError
from tsg.files import bundled


@pytest.fixture(scope="module")
def judge():
    return Judge()


def trained(folder, features, label_of):
    """A judge of sentences in which `blip` and `blop` decide the label."""
    words = itertools.cycle(["blip", "blop", "then"])
    short = [tokens for tokens in flatten(sample_documents()) if 3 < len(tokens) < 8][:150]
    rows = [
        f"{' '.join([*tokens[:2], word, *tokens[2:]])}\t{label_of[word]}"
        for tokens, word in zip(short, words, strict=False)
    ]
    (folder / "rows.tsv").write_text("\n".join(["text\tlabel", *rows]))
    run(["--data", f"{folder}/rows.tsv", "--features", features, "-o", f"{folder}/out"])
    return Judge(folder / "out")


@pytest.mark.parametrize(
    ("good", "bad", "place"),
    [
        ("The children are playing outside.", "The children is playing outside.", "is"),
        ("She has taken three books.", "She has take three books.", "take"),
        ("I would like to see the garden.", "I would like see the garden.", "see"),
        ("We talked about the weather.", "We talked about the waether.", "waether"),
        ("Did you find your keys?", "Did you found your keys?", "found"),
    ],
)
def test_the_bundled_judge_finds_common_errors(judge, good, bad, place):
    accepted, rejected = judge.sentences([good, bad])
    assert accepted.probability > 0.5 > rejected.probability
    span = rejected.spans[0]
    assert place in span.text.split() and bad[span.start : span.end] == span.text
    assert span.fragments and set(span.fragments) <= set(Parser(beam=True).parse(bad).fragments)


@pytest.mark.parametrize(
    "text",
    [
        "Thanks!",
        "Not yet.",
        "Why?",
        "i don't know what you mean",
        "Yeah, that's pretty cool.",
        "Oluwaseun Adeyemi met Xiadani Quispe in Thiruvananthapuram.",
    ],
)
def test_short_informal_or_name_heavy_english_passes(judge, text):
    verdict = judge.sentence(text)
    assert verdict.status == "ok" and verdict.probability > 0.5


@pytest.mark.parametrize(
    ("text", "status", "language"),
    [
        (" \t", "empty", None),
        ("12 + 7 = 19", "no_words", None),
        ("very " * 200, "ok", None),
        ("very " * 201, "too_long", None),
        ("lol idk wat u r sayin", "ok", None),
        ("Der Zug ist heute wieder zu spät gekommen.", "other_language", "de"),
        ("Nous avons mangé dans le jardin hier soir.", "other_language", "fr"),
        ("Поезд опять опоздал на целый час.", "other_language", "ru"),
        ("她住得很远。", "other_language", "zh"),
    ],
)
def test_statuses(judge, text, status, language):
    verdict = judge.sentence(text)
    assert (verdict.status, verdict.language) == (status, language)
    assert (verdict.probability is None) == (status != "ok")


def test_spacing_and_curly_quotes_change_only_the_offsets(judge):
    odd = "\ufeffShe  didn’t\twent\xa0home."
    clean, found = judge.sentences(["She didn't went home.", odd])
    assert found.probability == clean.probability and found.sentence == odd
    assert [tokenize(odd[span.start : span.end]) for span in found.spans] == [
        tokenize(span.text) for span in clean.spans
    ]


def test_spans_of_a_paragraph_point_into_it(judge):
    text = "Dr. Osei left early.  The childrens was tired."
    ((first, second),) = judge.texts([text])
    assert (first.sentence, second.start) == ("Dr. Osei left early.", 22)
    assert second.spans and all(text[s.start : s.end] == s.text for s in second.spans)


def test_probabilities_are_the_classifiers_own_on_any_number_of_cores(judge):
    texts = [" ".join(tokens) for tokens in flatten(sample_documents())[:250]]
    verdicts = list(judge.sentences(texts))
    expected = judge.classifier.probabilities(texts)[:, 1]
    np.testing.assert_allclose([verdict.probability for verdict in verdicts], expected, atol=1e-4)
    with workers(2):
        assert list(judge.sentences(texts)) == verdicts


def test_endless_input_is_streamed(judge):
    assert next(judge.sentences(itertools.repeat("Owls hunt."))).status == "ok"


def test_wrong_arguments_are_named(judge):
    with pytest.raises(InputError, match="not one string"):
        list(judge.sentences("Owls hunt."))
    with pytest.raises(InputError, match="reads strings"):
        list(judge.sentences([["Owls", "hunt"]]))


@pytest.mark.parametrize("features", ["BOW", "l,ST,RT,BOW", "RP,BOW", "CJlocal"])
def test_any_classifier_explains_itself(tmp_path, features):
    judge = trained(tmp_path, features, {"blip": "bad", "blop": "good", "then": "good"})
    verdict = judge.sentence("My aunt blip likes tea.")
    span = verdict.spans[0]
    assert verdict.probability < 0.5 and "blip" in span.text
    assert any("blip" in name for name in span.features)
    assert bool(span.fragments) == (features != "BOW")


def test_a_spans_weight_is_what_its_words_take_from_the_log_odds(tmp_path):
    judge = trained(tmp_path, "BOW", {"blip": "bad", "blop": "good", "then": "good"})
    span = judge.sentence("Unseen blip unseen").spans[0]
    without, within = judge.classifier.scores(["Unseen unseen", "Unseen blip unseen"])[:, 0]
    assert (span.text, span.weight) == ("blip", pytest.approx(without - within, abs=1e-3))


def test_ratings_and_many_classes_have_no_probability(tmp_path):
    rated = trained(tmp_path, "BOW", {"blip": 1, "blop": 2, "then": 4}).sentence("We blip sing.")
    assert rated.probability is None and rated.rating < 2 and "blip" in rated.spans[0].text
    named = trained(tmp_path, "BOW", {"blip": "x", "blop": "y", "then": "z"})
    assert named.sentence("We blop sing.").to_record()["label"] == "y"


def test_a_model_of_another_language_scores_that_language(tmp_path):
    rows = [f"Wir haben {n} schöne Bücher gekauft und gelesen.,{n % 2}" for n in range(40)]
    (tmp_path / "rows.csv").write_text("\n".join(["text,label", *rows]))
    run(["--data", f"{tmp_path}/rows.csv", "--features", "BOW", "-o", f"{tmp_path}/out"])
    assert Judge(tmp_path / "out").sentence(rows[0]).status == "ok"


@pytest.mark.parametrize(
    ("blame", "spans"),
    [
        ([0, 9, 4, -1, 0], [(1, 3)]),
        ([5, 0, 0, 0, 9], [(4, 5), (0, 1)]),
        ([4, 5, 9, 6, 1], [(1, 4), (0, 1)]),
        ([-1, 0], []),
    ],
)
def test_spans_grow_around_the_worst_tokens(blame, spans):
    assert list(worst_spans(blame)) == spans


def test_the_bundled_files_are_small():
    assert sum(bundled(f"english.{part}").stat().st_size for part in ("errors", "classifier")) < 5e6
