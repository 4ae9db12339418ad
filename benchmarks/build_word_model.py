"""Rebuild the bundled word model, data/english.words, from the Wikipedia text."""

import sys
from pathlib import Path

from benchmarks.corpora import benchmark_options, wikipedia_articles
from features.word_model import BUNDLED_NAME, WordModel
from tsg.cli import Arguments, command
from tsg.files import bundled
from tsg.wordclasses import learn_word_classes

# The last articles are left out, so that classifiers can train on text that the model never saw.
HELD_OUT_ARTICLES = 8000


def training_sentences(corpora: Path) -> list[list[str]]:
    """The text that the word model and its classes are learned from."""
    articles = [
        [list(map(sys.intern, tokens)) for tokens in article]
        for article in wikipedia_articles(corpora)
    ]
    return [tokens for article in articles[:-HELD_OUT_ARTICLES] for tokens in article]


@command
def main(argv: Arguments) -> None:
    options = benchmark_options("benchmarks.build_word_model", __doc__)
    options.add_argument("-o", "--output", type=Path, default=bundled(BUNDLED_NAME), metavar="FILE")
    args = options.parse_args(argv)
    sentences = training_sentences(args.corpora)
    model = WordModel.learn(sentences, learn_word_classes(sentences))
    source = f"{len(sentences):,} sentences of English Wikipedia (CC BY-SA 3.0)"
    model.save(args.output, source)
    print(f"{args.output}: {args.output.stat().st_size / 1e6:.1f} MB, from {source}")


if __name__ == "__main__":
    main()
