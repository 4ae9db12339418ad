"""The tagger on a fine-tuned transformer (extra `neural`)."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import torch

from features.encoders import Encoder, Pieces
from tagger.heads import PairHead, PaperHead
from tagger.languages import RANKS
from tagger.spans import Prediction, Window, all_spans
from tsg import storage

PIECES_AT_ONCE = 400
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


class NeuralModel(torch.nn.Module):
    def __init__(self, encoder: Encoder, settings: dict[str, Any]) -> None:
        """`settings` has the recipe, and the labels and the levels of each language."""
        super().__init__()
        self.encoder, self.settings = encoder, settings
        self.languages = list(settings["labels"])
        self.labels, self.levels = (
            [(language, name) for language, names in settings[kind].items() for name in names]
            for kind in ("labels", "levels")
        )
        head = PaperHead if settings["recipe"] == "paper" else PairHead
        self.head = head(encoder.size, len(self.labels), [RANKS[name] for _, name in self.levels])
        self.to(DEVICE)

    def pieces(self, windows: Sequence[Window]) -> list[Pieces]:
        return [self.encoder.pieces(window.sentence, window.offsets) for window in windows]

    @torch.inference_mode()
    def predict(self, windows: Sequence[Window], threshold: float) -> list[Prediction]:
        self.eval()
        pieces = self.pieces(windows)
        found = [Prediction([], {}) for _ in windows]
        for group in alike_in_length(range(len(windows)), pieces):
            vectors = self.encoder([pieces[number] for number in group])
            lengths = [len(windows[number].tokens) for number in group]
            firsts, lasts = (torch.from_numpy(ends).to(DEVICE) for ends in all_spans(lengths))
            logits = self.head.span_logits(vectors, firsts, lasts)
            spans, labels, scores = self.head.find(logits, threshold)
            places = [(n, token) for n in group for token in range(len(windows[n].tokens))]
            hits = (each.tolist() for each in (firsts[spans], lasts[spans], labels, scores))
            for first, last, label, score in zip(*hits, strict=True):
                (number, start), (language, name) = places[first], self.labels[label]
                if language == windows[number].language:
                    found[number].spans.append((start, start + last - first + 1, name, score))
            for number, row in zip(group, self.head.level_logits(vectors, lengths), strict=True):
                language = windows[number].language
                own = [column for column, level in enumerate(self.levels) if level[0] == language]
                shares = row[own].softmax(0).tolist()
                found[number].level_probs.update(
                    zip(self.settings["levels"][language], shares, strict=True)
                )
        return found

    def stored(self) -> tuple[dict[str, Any], storage.Arrays]:
        arrays = {name: weights.cpu().numpy() for name, weights in self.state_dict().items()}
        return {"settings": self.settings, "encoder": self.encoder.describe()}, arrays

    @classmethod
    def restore(cls, header: dict[str, Any], arrays: storage.Arrays) -> NeuralModel:
        model = cls(Encoder.described(**header["encoder"]), header["settings"])
        model.load_state_dict({name: torch.from_numpy(each) for name, each in arrays.items()})
        model.encoder.speed_up()
        return model


def alike_in_length(numbers: Sequence[int], pieces: Sequence[Pieces]) -> Iterator[list[int]]:
    """Group texts so that little of the encoder's work is spent on padding."""
    group: list[int] = []
    for number in sorted(numbers, key=lambda number: len(pieces[number].ids)):
        size = len(pieces[number].ids) + 2
        padding = sum(size - len(pieces[other].ids) - 2 for other in group)
        if group and (size * (len(group) + 1) > PIECES_AT_ONCE or padding > PIECES_AT_ONCE / 10):
            yield group
            group = []
        group.append(number)
    if group:
        yield group
