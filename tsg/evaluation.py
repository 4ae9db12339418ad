"""How well a parser recovers a treebank's trees."""

from collections.abc import Iterable
from typing import NamedTuple

from tsg.cli import progress
from tsg.errors import InputError
from tsg.parser import Parser
from tsg.scoring import BracketScore
from tsg.tokens import normalize
from tsg.tree import Tree


class Evaluation(NamedTuple):
    """All but `sentences` run from 0 to 100."""

    precision: float
    recall: float
    f1: float
    coverage: float  # sentences that got a parse
    unknown_words: float  # tokens that the grammar has never seen
    seen_in_training: float  # sentences
    sentences: int


def evaluate(parser: Parser, trees: Iterable[Tree]) -> Evaluation:
    gold = list(trees)
    if not gold:
        raise InputError("there are no trees to score")
    sentences = [tree.leaves() for tree in gold]
    score = BracketScore()
    derivations = progress(parser.parse_many(sentences), "sentences", len(gold))
    for tree, derivation in zip(gold, derivations, strict=True):
        score.add(tree, derivation.tree)
    words = [word for tokens in sentences for word in normalize(tokens)]
    return Evaluation(
        score.precision,
        score.recall,
        score.f1,
        score.coverage,
        100 * sum(word not in parser.grammar.lexicon for word in words) / len(words),
        100 * sum(map(parser.grammar.was_trained_on, sentences)) / len(gold),
        len(gold),
    )
