"""SN, on a tiny model with random weights, against the loss that Transformers reports."""

import sys

import numpy as np
import pytest

from classify import Judge
from classify.run import main as run
from features.neural import running_text, token_logprobs
from tsg.errors import InputError

WINDOW = 40


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A folder with a model that reads bytes, and the model and its tokeniser."""
    transformers, torch = pytest.importorskip("transformers"), pytest.importorskip("torch")
    from tokenizers import ByteLevelBPETokenizer

    pieces = ByteLevelBPETokenizer()
    pieces.train_from_iterator(["the owl and the hen"] * 3, 270, special_tokens=["<end>"])
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=pieces, eos_token="<end>")
    torch.manual_seed(0)
    sizes = {"n_embd": 8, "n_layer": 1, "n_head": 1, "n_positions": WINDOW}
    config = transformers.GPT2Config(vocab_size=len(tokenizer), initializer_range=0.5, **sizes)
    model = transformers.GPT2LMHeadModel(config).eval()
    folder = tmp_path_factory.mktemp("tiny")
    tokenizer.save_pretrained(folder)
    model.save_pretrained(folder)
    return str(folder), model, tokenizer


def test_tokens_are_joined_as_people_type_them():
    tokens = "`` It is n't $ 5 -LRB- yet -RRB- , '' said Jo 's aunt .".split()  # noqa: SIM905
    text, ends = running_text(tokens)
    assert text == "\"It isn't $5 (yet),\" said Jo's aunt."
    assert text[: ends[2]] == '"It is'


def test_token_scores_add_up_to_the_models_own_loss(tiny):
    import torch

    folder, model, tokenizer = tiny
    sentences = [["the", "owl", "is", "n't", "in", "."], ["Café"], ["the", "hen", "!"]]
    for tokens, logprobs in zip(sentences, token_logprobs(folder, sentences), strict=True):
        ids = torch.tensor([[tokenizer.eos_token_id, *tokenizer.encode(running_text(tokens)[0])]])
        loss = model(ids, labels=ids).loss.item() * (ids.shape[1] - 1)
        assert logprobs.sum() == pytest.approx(-loss, rel=1e-4)
        assert len(logprobs) == len(tokens) and (logprobs < 0).all()


def test_a_sentence_longer_than_the_models_window_is_scored_to_its_end(tiny):
    empty, long = token_logprobs(tiny[0], [[], ["owls"] * 3 * WINDOW])
    assert len(empty) == 0 and np.isfinite(long).all() and (long < 0).all()


def test_a_saved_classifier_remembers_its_model(tiny, tmp_path):
    rows = [f"the owl {n},good" for n in range(30)] + [f"zq xj {n},bad" for n in range(30)]
    (tmp_path / "rows.csv").write_text("\n".join(["text,label", *rows]))
    run(["--data", f"{tmp_path}/rows.csv", "--features", f"SN={tiny[0]}", "-o", f"{tmp_path}/out"])
    good, bad = Judge(tmp_path / "out", any_language=True).sentences(["the owl 77", "zq xj 77"])
    assert good.probability > 0.5 > bad.probability


def test_a_folder_with_no_model_is_named(tiny, tmp_path):
    with pytest.raises(InputError, match="cannot load"):
        token_logprobs(str(tmp_path), [["a"]])


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match=r'pip install "\.\[neural\]"'):
        token_logprobs("any", [["a"]])
