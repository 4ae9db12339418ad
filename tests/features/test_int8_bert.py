"""The 8-bit BERT is compared with Hugging Face's own, in float32."""

import pytest
import torch
from transformers import AutoConfig, AutoModel

from features.int8_bert import Int8Bert, Int8Linear, suits

LENGTHS = [3, 5, 9, 9, 9, 11, 30, 9]


def model_of(kind="bert", **changes):
    torch.manual_seed(0)
    sizes = {"hidden_size": 256, "intermediate_size": 512, "num_attention_heads": 4}
    sizes |= {"vocab_size": 50, "num_hidden_layers": 2, "initializer_range": 0.06}
    return AutoModel.from_config(AutoConfig.for_model(kind, **sizes | changes)).eval()


@pytest.fixture(scope="module")
def bert():
    model = model_of()
    if not suits(model):
        pytest.skip("this processor keeps to float32")
    for name, weights in model.named_parameters():
        if (
            name.endswith("bias") or "LayerNorm" in name
        ):  # all start alike, which would hide mix-ups
            weights.data += 0.2 * torch.randn_like(weights)
    return model


@pytest.fixture
def batch():
    torch.manual_seed(1)
    return torch.randint(50, (len(LENGTHS), 30)), torch.arange(30) < torch.tensor(LENGTHS)[:, None]


def worst_error(found, expected):
    return ((found - expected).norm(dim=1) / expected.norm(dim=1)).max()


def test_it_is_close_to_the_float_model(bert, batch):
    ids, mask = batch
    expected = bert(input_ids=ids, attention_mask=mask.long()).last_hidden_state
    assert worst_error(Int8Bert(bert, [1, 2, 3])(ids, mask)[mask], expected[mask]) < 0.06


def test_a_text_has_the_same_vectors_in_any_batch(bert, batch):
    ids, mask = batch
    rounded = Int8Bert(bert, [1, 2, 3])
    together = rounded(ids, mask)
    for number, length in enumerate(LENGTHS):
        own = slice(number, number + 1), slice(length)
        assert torch.equal(rounded(ids[own], mask[own]), together[own])


@pytest.mark.usefixtures("bert")
def test_outliers_do_not_drown_the_other_columns():
    torch.manual_seed(0)
    layer, rows = torch.nn.Linear(256, 64), torch.randn(40, 256)
    rows[:, [7, 99]] *= 100
    layer.weight.data[:, [7, 99]] /= 100
    rows[:, 150] /= 100
    layer.weight.data[:, 150] *= 100
    assert worst_error(Int8Linear(rows[:5], layer)(rows), layer(rows)) < 0.03


@pytest.mark.usefixtures("bert")
def test_the_largest_products_do_not_overflow_and_zeros_stay_zeros():
    layer, rows = torch.nn.Linear(256, 3), torch.ones(20, 256)
    layer.weight.data[:] = torch.tensor([[1.0], [-1.0], [0.0]])
    rows[0] = 0
    assert torch.allclose(Int8Linear(rows, layer)(rows), layer(rows), atol=1e-3)


def test_other_models_keep_to_float32():
    assert not suits(model_of("roberta"))
    assert not suits(model_of(is_decoder=True))
    assert not suits(model_of(hidden_size=64))
    assert not suits(model_of().to("meta"))
