"""Rebuild data/english.tsg, and with it the trees of the sample corpus.

Classifiers that refer to the bundled grammar must be rebuilt afterwards.
"""

import tsg
from benchmarks.build_word_model import training_sentences
from benchmarks.corpora import benchmark_options, treebank, trees_of
from tsg.cli import Arguments, command
from tsg.files import bundled, writing_text
from tsg.sample_corpus import TREES, passages
from tsg.wordclasses import learn_word_classes

TREEBANKS = ("masc", "gum")


@command
def main(argv: Arguments) -> None:
    corpora = benchmark_options("benchmarks.build_grammar", __doc__).parse_args(argv).corpora
    word_classes = learn_word_classes(training_sentences(corpora))
    trees = [tree for name in TREEBANKS for tree in trees_of(treebank(corpora, name))]
    grammar = tsg.learn(trees, word_classes=word_classes)
    grammar.save(bundled("english.tsg"))

    sentences = [sentence for passage in passages() for sentence in passage.sentences]
    with writing_text(bundled(TREES)) as stream:
        for derivation in tsg.Parser(grammar).parse_batch(sentences):
            if derivation.tree:
                print(derivation.tree, file=stream)


if __name__ == "__main__":
    main()
