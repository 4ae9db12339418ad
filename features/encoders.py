"""Vectors for tokens from a pretrained transformer (extra `neural`)."""

from __future__ import annotations

import json
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
import transformers
from tokenizers import Tokenizer

from features import int8_bert
from tsg.errors import InputError

MAX_PIECES = 510
_SAMPLE = "If it rains, we won't go. 要是下雨，我们就不去了。"


class Pieces(NamedTuple):
    """A text in the encoder's word pieces, and the first and last piece of each of our tokens."""

    ids: list[int]
    firsts: list[int]
    lasts: list[int]


class Vectors(NamedTuple):
    """The tokens of some texts, end to end, and the vector that opens each text."""

    firsts: torch.Tensor
    lasts: torch.Tensor
    openings: torch.Tensor


class Encoder(torch.nn.Module):
    def __init__(self, model: Any, tokenizer: Tokenizer) -> None:
        super().__init__()
        self.model, self.tokenizer = model, tokenizer
        self.size: int = model.config.hidden_size
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # a [SEP] in the text is text
        self._frame = tokenizer.encode("").ids  # [CLS] and [SEP], or their like
        # RoBERTa keeps two positions for itself.
        self._chunk = min(model.config.max_position_embeddings - 4, MAX_PIECES)
        self._int8: int8_bert.Int8Bert | None = None

    @classmethod
    def pretrained(cls, name: str) -> Encoder:
        """Load a Hugging Face model by its name or folder."""
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            model = transformers.AutoModel.from_pretrained(
                name, dtype=torch.float32, trust_remote_code=False
            )
            return cls(model, tokenizer.backend_tokenizer)
        except (OSError, ValueError, AttributeError) as error:
            reason = str(error).splitlines()[0]
            raise InputError(f"cannot load the encoder {name!r}: {reason}") from None

    def describe(self) -> dict[str, Any]:
        """All but the weights, as JSON values."""
        config = json.loads(self.model.config.to_json_string())
        return {"config": config, "tokenizer": self.tokenizer.to_str()}

    @classmethod
    def described(cls, config: dict[str, Any], tokenizer: str) -> Encoder:
        """Undo `describe`, with random weights."""
        # A stored file may come from anyone, so it must not name code to run.
        model = transformers.AutoModel.from_config(
            transformers.AutoConfig.for_model(**config), trust_remote_code=False
        )
        return cls(model, Tokenizer.from_str(tokenizer))

    def speed_up(self) -> None:
        """Go over to 8-bit products where they suit. Call it once the weights are final."""
        if int8_bert.suits(self.model):
            sample = self.tokenizer.encode(_SAMPLE).ids[-self._chunk :]
            self._int8 = int8_bert.Int8Bert(self.model, sample)

    def pieces(self, text: str, offsets: Sequence[tuple[int, int]]) -> Pieces:
        """Cut up the part of `text` that the tokens at `offsets` cover."""
        base = offsets[0][0]
        # Lone surrogates are refused by the tokenizer; one character stands in for each.
        covered = text[base : offsets[-1][1]].encode(errors="replace").decode()
        encoding = self.tokenizer.encode(covered, add_special_tokens=False)
        starts, ends = zip(*encoding.offsets or [(0, 0)], strict=True)
        firsts = [min(bisect_right(ends, start - base), len(ends) - 1) for start, _ in offsets]
        lasts = [max(bisect_left(starts, end - base) - 1, 0) for _, end in offsets]
        return Pieces(encoding.ids or [0], firsts, lasts)

    def forward(self, texts: Sequence[Pieces]) -> Vectors:
        """A text that is too long for the model goes through it in chunks."""
        opening, closing = self._frame[:1], self._frame[1:]
        chunks: list[list[int]] = []
        firsts: list[int] = []
        lasts: list[int] = []
        openings = []
        size = self._chunk
        width = min(max(len(text.ids) for text in texts), size) + len(self._frame)
        for text in texts:
            origin = len(chunks) * width
            openings.append(origin)
            for places, pieces in (firsts, text.firsts), (lasts, text.lasts):
                places += [origin + p // size * width + p % size + len(opening) for p in pieces]
            for start in range(0, len(text.ids), size):
                chunks.append(opening + text.ids[start : start + size] + closing)
        ids = torch.tensor([chunk + [-1] * (width - len(chunk)) for chunk in chunks])
        ids = ids.to(self.model.device)
        mask = ids >= 0
        padded = ids.where(mask, self.model.config.pad_token_id or 0)
        if self._int8:
            hidden = self._int8(padded, mask)
        else:
            hidden = self.model(input_ids=padded, attention_mask=mask.long()).last_hidden_state
        hidden = hidden.flatten(0, 1)
        return Vectors(hidden[firsts], hidden[lasts], hidden[openings])
