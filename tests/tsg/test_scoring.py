import pytest

from tsg.errors import InputError
from tsg.scoring import BracketScore
from tsg.tree import Tree

GOLD = "(TOP (S (NP (NNS Owls)) (VP (VBP eat) (PRT (RP up)) (NP (JJ small) (NNS mice))) (. .)))"


def score(*pairs):
    total = BracketScore()
    for gold, parsed in pairs:
        total.add(Tree.from_string(gold), parsed and Tree.from_string(parsed))
    return total


def test_counts_worked_out_on_paper():
    parsed = "(TOP (S (NP (NNS Owls)) (VP (VBP eat) (NP (RP up) (JJ small) (NNS mice))) (. .)))"
    total = score((GOLD, parsed))  # S, NP and VP match: 3 of 4 found and of 5 expected
    assert (total.precision, total.recall, total.coverage) == (75, 60, 100)
    assert total.f1 == pytest.approx(200 / 3)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("PRT", "ADVP"),
        ("(NP (NNS Owls", "(NP-SBJ (NN Owls"),
        (")) (. .)", " (. .)))"),
        ("(. .)", "(X (. .))"),
        ("(. .)", "(NN .)"),
        ("(JJ small)", "(, small)"),
    ],
)
def test_differences_that_do_not_count(old, new):
    assert old in GOLD
    assert score((GOLD, GOLD.replace(old, new))).f1 == 100


def test_a_repeated_bracket_matches_once():
    total = score(("(TOP (NP (NN tea)))", "(TOP (NP (NP (NN tea))))"))
    assert (total.precision, total.recall) == (50, 100)


def test_an_unparsed_sentence_costs_recall_and_coverage():
    total = score((GOLD, GOLD), (GOLD, None))
    assert (total.precision, total.recall, total.coverage) == (100, 50, 50)


def test_no_sentences_score_zero():
    assert (score().f1, score().coverage) == (0, 0)


def test_a_parse_of_other_words_is_refused():
    with pytest.raises(InputError, match="1 words"):
        score((GOLD, "(TOP (NN tea))"))
