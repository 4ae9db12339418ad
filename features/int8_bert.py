"""Running a trained BERT on a CPU with 8-bit products and no padding (extra `neural`).

Rounding magnifies the least difference from layer to layer. So each word piece has its own scale,
and attention never sees padding, which makes a text's vectors the same in any batch.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from itertools import groupby
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

MIN_SIZE = 256  # a narrower model spends too little of its time on products
_MAX_INPUT = 255
_MAX_WEIGHT = 64  # AVX2 adds two products in 16 bits, which a larger weight could overflow
_LARGE_INPUTS, _LARGE_WEIGHTS = 8, 6  # columns; more are slower and hardly more exact
_MIN_ROWS = 16  # for fewer, BLAS sums floats in another order
_TINY = 1e-30


def suits(model: Any) -> bool:
    """Whether `Int8Bert` can run this Hugging Face model here, and gain by it."""
    config = model.config
    return (
        config.model_type == "bert"
        and config.hidden_size >= MIN_SIZE
        and not getattr(config, "is_decoder", False)
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
        and model.device.type == "cpu"
        and torch.backends.mkldnn.is_available()
        and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    )


class Int8Linear:
    """Linear layers that read the same input, with their outputs side by side.

    A few columns of BERT's inputs are up to a hundred times the rest, and the same ones in any
    text. Those that are largest in the `sample` rows stay in float32, as do those with the
    largest weights.
    """

    @torch.no_grad()
    def __init__(self, sample: Tensor, *layers: nn.Linear) -> None:
        weights = torch.cat([layer.weight for layer in layers])
        bias = torch.cat([layer.bias for layer in layers])
        large = _largest_columns(sample, _LARGE_INPUTS), _largest_columns(weights, _LARGE_WEIGHTS)
        self.outliers = torch.cat(large).unique()
        kept = weights[:, self.outliers]
        weights[:, self.outliers] = 0
        steps = torch.maximum(weights.amax(1), -weights.amin(1)).clamp_(min=_TINY) / _MAX_WEIGHT
        weights.div_(steps[:, None]).round_()
        packed = torch.ops.onednn.qlinear_prepack(weights.char(), None)
        self.weights = packed, steps, torch.zeros(len(steps), dtype=torch.long)
        self.float_weights = torch.column_stack([kept, weights.sum(1) * steps, bias]).T.contiguous()

    def __call__(self, rows: Tensor) -> Tensor:
        rest = rows.index_fill(1, self.outliers, 0)
        lows = rest.amin(1, keepdim=True)
        steps = (rest.amax(1, keepdim=True) - lows).clamp_(min=_TINY) / _MAX_INPUT
        # A cast rounds down, and is quicker by way of int32.
        rounded = rest.sub_(lows - steps / 2).div_(steps).int().byte()
        # oneDNN takes one scale and offset for all rows, so each row's own are applied after.
        products = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, 0, *self.weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        floats = torch.cat([rows[:, self.outliers], lows, torch.ones_like(lows)], 1)
        return products.mul_(steps).addmm_(floats, self.float_weights)


def _largest_columns(rows: Tensor, count: int) -> Tensor:
    return rows.abs().amax(0).argsort(descending=True)[:count]


class Int8Bert:
    """A rounded copy of a `BertModel`'s linear layers. It shares the rest, and cannot learn."""

    def __init__(self, model: Any, sample_ids: list[int]) -> None:
        """Any short text will do as the sample, which shows where the outliers are."""
        self.embeddings = model.eval().embeddings
        samples = _linear_inputs(model, sample_ids)
        self.layers = [_Layer(layer, samples) for layer in model.encoder.layer]

    @torch.inference_mode()
    def __call__(self, ids: Tensor, mask: Tensor) -> Tensor:
        """The last hidden states of texts that are padded on the right, where `mask` is false."""
        if mask.sum() < _MIN_ROWS:
            return self(ids.repeat(2, 1), mask.repeat(2, 1))[: len(ids)]
        hidden = self.embeddings(input_ids=ids)
        rows, lengths = hidden[mask], mask.sum(1).tolist()
        for layer in self.layers:
            rows = layer(rows, lengths)
        hidden[mask] = rows
        return hidden


@torch.no_grad()
def _linear_inputs(model: Any, ids: list[int]) -> dict[nn.Module, Tensor]:
    """The rows that each linear layer gets for one text."""
    inputs: dict[nn.Module, Tensor] = {}
    with ExitStack() as hooks:
        for part in model.encoder.modules():
            if isinstance(part, nn.Linear):
                hook = part.register_forward_pre_hook(
                    lambda at, got: inputs.update({at: got[0][0]})
                )
                hooks.enter_context(hook)
        model(input_ids=torch.tensor([ids]))
    return inputs


class _Layer:
    def __init__(self, layer: Any, samples: dict[nn.Module, Tensor]) -> None:
        def rounded(*linears: nn.Linear) -> Int8Linear:
            return Int8Linear(samples[linears[0]], *linears)

        attention, merge = layer.attention.self, layer.attention.output
        self.heads = attention.num_attention_heads
        self.project = rounded(attention.query, attention.key, attention.value)
        self.merge, self.middle_norm = rounded(merge.dense), merge.LayerNorm
        self.widen = rounded(layer.intermediate.dense)
        self.activation = layer.intermediate.intermediate_act_fn
        self.narrow, self.last_norm = rounded(layer.output.dense), layer.output.LayerNorm

    def __call__(self, rows: Tensor, lengths: Sequence[int]) -> Tensor:
        """`rows` has the word pieces of texts of these `lengths`, end to end."""
        rows = self.middle_norm(self.merge(self._attend(rows, lengths)).add_(rows))
        return self.last_norm(self.narrow(self.activation(self.widen(rows))).add_(rows))

    def _attend(self, rows: Tensor, lengths: Sequence[int]) -> Tensor:
        runs = [(len(list(texts)), length) for length, texts in groupby(lengths)]
        parts = self.project(rows).split([count * length for count, length in runs])
        attended = []
        for part, run in zip(parts, runs, strict=True):
            queries, keys, values = part.view(*run, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
            mixed = functional.scaled_dot_product_attention(queries, keys, values)
            attended.append(mixed.transpose(1, 2).reshape(len(part), -1))
        return torch.cat(attended)
