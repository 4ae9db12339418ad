"""Train one tagger on the model-labelled set's train part, and score it on the test part.

A transformer's epoch is chosen on the dev part. Each run gives a row of the paper's Tables 2 to 4,
and with our recipe also the rows of the transformer alone and of the sparse model alone.
"""

import argparse
import time
from collections.abc import Iterable

from benchmarks.corpora import print_table
from tagger import metrics
from tagger.averaged import AveragedModel
from tagger.examples import bundled_examples, read_examples
from tagger.tagging import Tagger
from tagger.training import Settings, train
from tsg.cli import Arguments, Options, command, note


def add_settings(options: Options) -> None:
    options.add_argument("--part", default="test", choices=["dev", "test"], help="to score")
    for name, default in Settings._field_defaults.items():
        options.add_argument(f"--{name}", default=default, type=type(default or 0))


def settings_of(given: argparse.Namespace) -> Settings:
    return Settings(*(getattr(given, name) for name in Settings._fields))


def agreement(languages: list[str]) -> list[metrics.Answer]:
    """The second labelling of the test part, as if it were a tagger's answers."""
    again = {each.sentence: each for each in bundled_examples("second", languages=languages)}
    return [
        (example, again[example.sentence].gis, again[example.sentence].level)
        for example in bundled_examples("test", languages=languages)
    ]


def print_figures(answers: Iterable[metrics.Answer]) -> None:
    header = ["Language", *(f"{kind} P / R / F1" for kind in metrics.KINDS), "level accuracy"]
    rows = [
        [
            language,
            *(" / ".join(f"{x:.3f}" for x in figures[kind].values()) for kind in metrics.KINDS),
            f"{figures['level_accuracy']:.3f}" if figures["level_accuracy"] else "",
        ]
        for language, figures in metrics.report(answers)["languages"].items()
    ]
    print_table(header, rows)


@command
def main(argv: Arguments) -> None:
    options = Options("benchmarks.tagger_tables", __doc__)
    options.add_argument("--languages", nargs="+", default=["en", "zh"])
    options.add_argument(
        "--automatic", nargs="+", default=[], metavar="FILE", help="from automatic_labels"
    )
    options.add_argument("--size", type=int, help="how many sentences to take from each file")
    options.add_argument("--agreement", action="store_true", help="score the second labelling")
    add_settings(options)
    given = options.parse_args(argv)
    if given.agreement:
        print_figures(agreement(given.languages))
        return
    examples = bundled_examples("train", languages=given.languages)
    for path in given.automatic:
        examples += read_examples([path])[: given.size]
    validation = bundled_examples("dev", languages=given.languages)
    started = time.process_time()
    tagger = train(examples, settings_of(given), validation=validation, notify=note)
    note(f"trained in {time.process_time() - started:.0f} CPU seconds")
    taggers = [tagger]
    if isinstance(both := tagger.model, AveragedModel):
        taggers += Tagger("neural", both.neural), Tagger("sparse", both.sparse)
    for part in dict.fromkeys(["dev", given.part]):
        for each in taggers:
            print(f"{each.kind}, {part}")
            print_figures(each.answers(bundled_examples(part, languages=given.languages)))


if __name__ == "__main__":
    main()
