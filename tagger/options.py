"""The options that the tagger's commands share."""

import argparse
from contextlib import suppress
from typing import TYPE_CHECKING

from tsg.cli import Options

if TYPE_CHECKING:
    from tagger.tagging import Tagger


class TaggerOptions(Options):
    def add_model(self) -> None:
        self.add_argument(
            "--model", metavar="M", help="from tagger.train (default: bundled English and Chinese)"
        )

    def add_threshold(self) -> None:
        self.add_argument(
            "--threshold",
            type=_share,
            metavar="P",
            help="mark spans that score above this; lower finds more (default: the model's)",
        )

    def add_data(self, default: str) -> None:
        self.add_argument(
            "data", nargs="*", metavar="DATA", help=f"labelled JSON Lines (default: {default})"
        )
        self.add_argument(
            "--partial", action="store_true", help="an unmarked span may be an item too"
        )
        self.add_encoding()


def load_tagger(given: argparse.Namespace) -> "Tagger":
    """The tagger of --model and --threshold."""
    from tagger.tagging import Tagger

    tagger = Tagger.load(given.model)
    tagger.threshold = given.threshold or tagger.threshold
    return tagger


def _share(text: str) -> float:
    with suppress(ValueError):
        if 0.05 <= float(text) < 1:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0.05 to below 1")
