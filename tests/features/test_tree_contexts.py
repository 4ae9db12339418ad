from types import SimpleNamespace

import numpy as np
import pytest

from features import tree_scores
from features.analysis import Batch
from features.registry import SETS
from tsg.derivation import Use
from tsg.head_model import HeadModel
from tsg.heads import HeadRules
from tsg.tree import Tree

SIMPLE = (
    "(TOP (S (NP (DT These) (NN owl)) (VP (VBP have) (VP (VB eat) (NP (DT a) (NN eel)))) (. .)))"
)
RELATIVE = """(TOP (NP (NP (NNS owls)) (SBAR (WHNP (WDT that))
    (S (VP (VBZ waits) (PP (IN for) (NP (NNS mice))))))))"""
QUESTION = """(TOP (SQ (VBZ Does) (NP (NP (PRP he)) (CC and) (NP (PRP she)))
    (VP (VP (VB sing)) (CC or) (VP (VBD danced))) (-RRB- -RRB-)))"""
TREE_SETS = ["Trule", "Tword", "Tdep", "Tagree", "Tframe", "Tclause", "Thead"]


@pytest.fixture(scope="module")
def model():
    trees = [Tree.from_string(text) for text in (SIMPLE, RELATIVE, QUESTION)]
    return HeadModel.train(trees * 2, HeadRules.load())


def batch_of(model, *texts):
    """A batch whose parses are given, with None for a sentence that has none."""
    trees = [text and Tree.from_string(text) for text in texts]
    analyzer = SimpleNamespace(parser=SimpleNamespace(grammar=SimpleNamespace(head_model=model)))
    batch = Batch(analyzer, [tree.leaves() if tree else ["of"] for tree in trees])
    batch.beam_derivations = [SimpleNamespace(tree=tree, logprob=tree and -40.0) for tree in trees]
    return batch


@pytest.mark.parametrize(
    ("feature_set", "text", "name", "span"),
    [
        ("Trule", SIMPLE, "VP > NP -> DT NN", (4, 6)),
        ("Tword", SIMPLE, "NP > DT/these", (0, 1)),
        ("Tdep", SIMPLE, "S: NP[NN] VBP*", (1, 3)),
        ("Tdep", RELATIVE, "VP: VBZ* PP[IN/for]", (2, 4)),
        ("Tagree", SIMPLE, "subject NN, verb VBP/have", (1, 3)),
        ("Tagree", SIMPLE, "auxiliary VBP/have, verb VB", (2, 4)),
        ("Tagree", SIMPLE, "determiner DT/these, noun NN", (0, 2)),
        ("Tagree", SIMPLE, "article a, letter e", (4, 6)),
        ("Tagree", RELATIVE, "antecedent NNS, verb VBZ", (0, 3)),
        ("Tagree", RELATIVE, "determiner none, noun NNS", (4, 5)),
        ("Tagree", QUESTION, "subject coordination, verb VBZ/does", (0, 2)),
        ("Tagree", QUESTION, "conjunct VB, verb VBD", (4, 7)),
        ("Tframe", SIMPLE, "VB takes NP", (3, 5)),
        ("Tframe", QUESTION, "sing takes first _", (4, 5)),
        ("Tframe", RELATIVE, "waits with for", (2, 4)),
        ("Tclause", SIMPLE, "top S -> NP VP .", (0, 7)),
        ("Tclause", QUESTION, "finite verbs 2", (0, 8)),
        ("Tclause", QUESTION, "unopened -rrb-", (7, 8)),
        ("Tclause", RELATIVE, "SBAR[WDT/that] > S, finite, no subject", (2, 3)),
    ],
)
def test_worked_examples(model, feature_set, text, name, span):
    assert (name, 1, *span) in SETS[feature_set].count(batch_of(model, text)).of_sentence(0)


@pytest.mark.parametrize("name", TREE_SETS)
def test_a_sentence_has_the_same_events_alone_and_in_a_batch(model, name):
    texts = [SIMPLE, None, "(TOP (. !))", QUESTION, RELATIVE]
    batch = batch_of(model, *texts)
    together = SETS[name].count(batch)
    assert together.of_sentence(1) == []
    for position, text in enumerate(texts):
        alone = SETS[name].count(batch_of(model, text)).of_sentence(0)
        assert together.of_sentence(position) == alone
        assert all(0 <= start < end <= len(batch.tokens[position]) for *_, start, end in alone)


def test_head_scores_summarise_the_tokens(model):
    text = SIMPLE.replace("(DT a)", "(DT These)")
    events = SETS["Thead"].count(batch_of(model, RELATIVE, text)).of_sentence(1)
    by_name = {name: rest for name, *rest in events}
    scores = model.token_scores([Tree.from_string(text)])
    gains = scores.logprobs["word"] - scores.baselines["word"]
    assert by_name["word in context, mean"] == pytest.approx([gains.mean(), 0, 7])
    assert by_name["word in context, worst"] == pytest.approx(
        [gains[4] / tree_scores.TOKEN_NATS, 4, 5]
    )
    assert by_name[f"word in context, up to {int(np.ceil(gains[4]))}"][0] == tree_scores.BIN_UNIT
    assert by_name["derivation over unigrams, mean"][0] == pytest.approx(
        (-40 - scores.unigrams.sum()) / 7
    )


def test_fragment_sites(model):
    uses = [
        Use("(TOP (S NP VP))", "TOP", 0, 3, -1, 2, 0),
        Use("(NP (NNS owls))", "NP", 0, 1, 0, 1, 1),
        Use("(VP (VBP eat) NP)", "VP", 1, 3, 0, 2, 1),
        Use("(NP (NNS eels))", "NP", 2, 3, 2, 1, 1),
    ]
    batch = batch_of(model, None, None)
    batch.beam_derivations = [
        SimpleNamespace(tokens=["owls", "eat", "eels"], logprob=-30.0, uses=uses),
        SimpleNamespace(tokens=["of"], logprob=None, uses=[]),
    ]
    assert SETS["Tsite"].count(batch).of_sentence(0) == [
        ("(NP (NNS owls)) at site 1 of TOP", 1, 0, 1),
        ("(VP (VBP eat) NP) at site 2 of TOP", 1, 1, 3),
        ("(NP (NNS eels)) at site 1 of VP", 1, 2, 3),
    ]
