"""Both kinds of model are trained for real, on made-up items that they must then find."""

import pickle
import random

import pytest

from tagger import Tagger, metrics
from tagger.examples import Example
from tagger.training import Settings, cross_validate, train
from tsg.errors import InputError

CHINESE = [
    Example(f"{who}很{how}。", "zh", ((1, 2, "VERY"),), "HSK1")
    for who in "我你他"
    for how in "好高忙"
]


@pytest.fixture(scope="module")
def tiny_encoder(tmp_path_factory, made_up):
    """A BERT with random weights, whose 24 positions are fewer than a long sentence needs."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    torch.set_num_threads(1)
    torch.manual_seed(0)
    words = {word for each in made_up(50) for word in each.sentence[:-1].split()}
    pieces = sorted(
        {word.removesuffix("ed") for word in words} | {"##ed", ".", *"我你他很好高忙。"}
    )
    vocabulary = {piece: n for n, piece in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", *pieces])}
    folder = tmp_path_factory.mktemp("encoder")
    BertTokenizer(vocabulary).save_pretrained(folder)
    sizes = {"hidden_size": 48, "intermediate_size": 48, "max_position_embeddings": 24}
    config = BertConfig(vocab_size=len(vocabulary) + 1, num_hidden_layers=1, **sizes)
    BertModel(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module", params=["sparse", "neural"])
def settings(request):
    if request.param == "sparse":
        return Settings()
    return Settings(request.getfixturevalue("tiny_encoder"), epochs=2)


@pytest.fixture(scope="module")
def trained(settings, made_up):
    return train(made_up(150) + CHINESE * 3, settings, validation=[])


def alone(tagger):
    """Without the sparse half, which could hide a transformer that had not learned."""
    return Tagger("neural", tagger.model.neural) if tagger.kind == "averaged" else tagger


def test_it_learns_nested_spans_several_labels_and_levels(trained, made_up):
    figures = metrics.report(alone(trained).answers(made_up(40, seed=1) + CHINESE))
    for language in figures["languages"].values():
        assert language["labelled"]["f1"] > 0.95
        assert language["level_accuracy"] > 0.9


def test_long_input_is_tagged_to_the_end(trained):
    text = "the cat walked and " * 300 + "the dog jumped."
    [profile] = trained.tag(text)
    verbs = [item["text"] for item in profile.items() if item["label"] == "VERB"]
    assert verbs == ["walked"] * 300 + ["jumped"]


def test_a_saved_or_pickled_tagger_is_the_same(trained, tmp_path):
    trained.save(tmp_path / "model")
    text = "the old fox waited and the duck turned. 他很高。"
    for copy in Tagger.load(tmp_path / "model"), pickle.loads(pickle.dumps(trained)):
        assert copy.tag(text) == trained.tag(text)
        assert copy.digest == trained.digest


@pytest.mark.parametrize("settings", ["neural"], indirect=True)
def test_a_transformer_is_averaged_with_a_sparse_model(trained):
    def scored(model, threshold):
        [profile] = Tagger("", model, threshold).tag("the walked fox old turned and duck the.")
        return dict(zip(profile.gis, profile.scores, strict=True)), profile.level_probs

    both, levels = scored(trained.model, 0.35)
    neural, neural_levels = scored(trained.model.neural, 0.05)
    sparse, _ = scored(trained.model.sparse, 0.05)
    means = {mark: (neural.get(mark, 0) + sparse.get(mark, 0)) / 2 for mark in neural | sparse}
    assert neural.keys() != sparse.keys()
    assert both == pytest.approx({mark: mean for mark, mean in means.items() if mean > 0.35})
    assert levels == neural_levels


def test_one_language_may_have_spans_and_the_other_only_levels(settings, made_up):
    examples = made_up(150) + [each._replace(gis=None) for each in CHINESE]
    english, chinese = train(examples, settings, validation=[]).tag("the fox waited.\n\n他很高。")
    assert (8, 14, "VERB") in english.gis
    assert (chinese.gis, chinese.level) == ([], "HSK1")


def test_a_wide_bert_tags_in_8_bits_when_trained_and_when_loaded(tiny_encoder, made_up, tmp_path):
    from transformers import AutoTokenizer, BertConfig, BertModel

    from features import int8_bert

    bert = BertModel(BertConfig.from_pretrained(tiny_encoder, hidden_size=264))
    if not int8_bert.suits(bert):
        pytest.skip("this processor keeps to float32")
    bert.save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(tiny_encoder).save_pretrained(tmp_path)
    trained = train(made_up(40), Settings(str(tmp_path), epochs=0), validation=[])
    trained.save(tmp_path / "model")
    text = "the old fox waited and the duck turned."
    [rounded] = trained.tag(text)
    assert Tagger.load(tmp_path / "model").tag(text) == [rounded]
    trained.model.neural.encoder._int8 = None
    [exact] = trained.tag(text)
    assert rounded.gis == exact.gis
    assert rounded.scores != exact.scores
    assert rounded.scores == pytest.approx(exact.scores, abs=0.02)


def test_unmarked_spans_of_partial_data_are_not_negatives(settings, made_up):
    sparse = [each._replace(gis=each.gis[n % 4 :: 5]) for n, each in enumerate(made_up(200))]
    test = made_up(40, seed=1)
    full, partial = (
        train(examples, settings, validation=[])
        for examples in (sparse, [each._replace(partial=True) for each in sparse])
    )
    as_full = metrics.score(full.answers(test))["labelled"]
    for tagger in {partial, alone(partial)}:
        as_partial = metrics.score(tagger.answers(test))["labelled"]
        assert as_partial["recall"] > max(0.8, as_full["recall"] + 0.25)
        assert as_partial["precision"] > 0.6


def test_a_lesson_with_a_rare_item_is_drawn_sooner():
    from tagger.neural_training import rare_ones_sooner

    labels = {0: {"RARE", "COMMON"}} | {number: {"COMMON"} for number in range(1, 100)}
    chance = random.Random(0)
    firsts = [rare_ones_sooner(labels, chance)[0] for _ in range(2000)]
    assert firsts.count(0) / 2000 == pytest.approx(1 / (1 + 99 / 10), abs=0.02)


def test_the_papers_recipe_learns_one_label_a_span(tiny_encoder, made_up):
    examples = [e._replace(gis=tuple(m for m in e.gis if m[2] == "ARTICLE")) for e in made_up(9)]
    examples[0] = examples[0]._replace(gis=(*examples[0].gis, (0, 5, "ONCE")))
    losses = []
    tagger = train(examples, Settings(tiny_encoder, "paper", 300), notify=losses.append)
    assert tagger.model.settings["labels"] == {"en": ["ARTICLE", "UNK"]}
    assert float(losses[-1].split()[-1]) < float(losses[0].split()[-1]) / 4


def test_the_papers_head_equals_a_layer_over_span_vectors():
    import torch

    from features.encoders import Vectors
    from tagger.heads import PaperHead

    head, starts, ends = PaperHead(8, 3, []), torch.randn(5, 8), torch.randn(5, 8)
    i, j = torch.triu_indices(5, 5)
    plain = head.spans(torch.cat([starts[i], ends[j], starts[i] - ends[j]], 1))
    assert torch.allclose(
        head.span_logits(Vectors(starts, ends, starts[:1]), i, j), plain, atol=1e-5
    )


def test_levels_alone_can_be_learned(settings, made_up):
    tagger = train([each._replace(gis=None) for each in made_up(60)], settings)
    figures = metrics.score(tagger.answers(made_up(30, seed=1)))
    assert figures["found_spans"] == 0
    assert figures["level_accuracy"] > 0.9


def test_cross_validation_scores_every_sentence_and_no_automatic_one(made_up):
    examples = made_up(30) + [each._replace(automatic=True) for each in made_up(10, seed=2)]
    figures = cross_validate(examples, 3)
    assert figures["sentences"] == 30
    assert figures["labelled"]["f1"] > 0.9
    with pytest.raises(InputError, match="folds"):
        cross_validate(examples, 31)


def test_a_model_refuses_a_language_that_it_never_saw():
    with pytest.raises(InputError, match="knows only Chinese"):
        train(CHINESE).tag("Owls hunt.")
