import random

import pytest

import tsg
from tagger.english_patterns import codes, label_tree
from tagger.inventory import inventory
from tagger.spans import MAX_WIDTH
from tsg.tokens import token_spans
from tsg.tree import Tree

pytestmark = pytest.mark.filterwarnings("ignore:.*deprecated")  # from inside nltk.tgrep


def labels(brackets):
    tree = Tree.from_string(f"(TOP {brackets})")
    words = tree.leaves()
    return {f"{' '.join(words[start:end])}={code}" for start, end, code in label_tree(tree)}


@pytest.fixture(scope="module")
def parsed_examples():
    parser = tsg.Parser(beam=True)
    items = inventory("en").values()
    return [(item, parser.parse(unbracket(item.example)).tree) for item in items]


def unbracket(example):
    return example.replace("[", "").replace("]", "")


def test_patterns_cover_exactly_the_inventory():
    assert codes() == set(inventory("en"))


@pytest.mark.parametrize(
    ("brackets", "expected"),
    [
        (
            "(S (NP (PRP It)) (VP (VBZ has) (RB not) (ADVP (RB yet)) (VP (VBN been)"
            " (VP (VBN seen)))) (. .))",
            "has not yet been seen=PASS.PRSPF.NEG",
        ),
        (
            "(SQ (VBD Did) (NP (DT the) (NN boy)) (VP (VB go)) (. ?))",
            "Did the boy go=TA.PAST.do.INT.AFF; Did the boy go=VP.SV.INT.AFF; the=DT.the",
        ),
        (
            "(S (NP (PRP She)) (VP (VP (VBD sat)) (CC and) (VP (VBD ate))) (. .))",
            "sat=TA.PAST.do.AFF; and=CC; ate=TA.PAST.do.AFF",
        ),
        (
            "(S (NP (PRP We)) (VP (MD will) (VP (VB have) (S (VP (TO to) (VP (VB go)))))) (. .))",
            "will have=MD.will.AFF; will have=TA.FUT.AFF; will have to go=MD.have_to.AFF;"
            " to go=TO.to_do",
        ),
        (
            "(S (NP (PRP He)) (VP (VBZ 's) (VP (VBN been) (ADJP (JJ ill)))) (. .))",
            "'s been=TA.PRPF.AFF",
        ),
        (
            "(S (NP (PRP I)) (VP (VBP 'm) (RB not) (VP (VBN tired))) (. .))",
            "I 'm not=PP.I_am_not; 'm not=TA.PRESENT.be.NEG",
        ),
        (
            "(S (VP (VB Do) (RB n't) (VP (VB put) (NP (PRP it)) (PRT (RP down)))) (. !))",
            "Do n't put=IMP.V.NEG; put it down=PHV.V_NP_PART",
        ),
        (
            "(SQ (S (NP (PRP You)) (VP (VBD came))) (, ,)"
            " (SQ (VBD did) (RB n't) (NP (PRP you))) (. ?))",
            "came=TA.PAST.do.AFF; did n't you=TAG.AFF",
        ),
        (
            "(NP (NP (DT the) (NN book)) (SBAR (S (NP (PRP I)) (VP (VBD read)))))",
            "the=DT.the; book I read=PRELO.OMIT; read=TA.PAST.do.AFF",
        ),
        (
            "(NP (NP (NNS towns)) (SBAR (WHPP (IN in) (WHNP (WDT which)))"
            " (S (NP (PRP I)) (VP (VBD lived)))))",
            "in which=PREL.PREP_PREL; lived=TA.PAST.do.AFF",
        ),
        ("(NP (DT a) (JJ little) (NN girl))", "a=DT.a.an"),
        ("(NP (DT a) (JJ little) (NN milk))", "a=DT.a.an; little=QUANT.little"),
    ],
)
def test_trees_get_the_spans_of_the_guide_and_no_others(brackets, expected):
    assert labels(brackets) == set(expected.split("; "))


def test_a_span_over_the_limit_is_left_out():
    def sentence(length):
        subject = "(NN word) " * (length - 1)
        return f"(S (NP {subject}) (VP (VBD fell)) (. .))"

    assert any(label.endswith("VP.SV.AFF") for label in labels(sentence(MAX_WIDTH)))
    assert labels(sentence(MAX_WIDTH + 1)) == {"fell=TA.PAST.do.AFF"}


def test_most_items_are_found_in_their_parsed_example(parsed_examples):
    missed = []
    for item, tree in parsed_examples:
        _, spans = token_spans(unbracket(item.example))
        found = {
            (spans[start][0], spans[end - 1][1], code) for start, end, code in label_tree(tree)
        }
        if (item.example.index("["), item.example.index("]") - 1, item.code) not in found:
            missed.append(item.code)
    assert len(missed) <= len(parsed_examples) // 10, missed  # the parser gets some wrong


def test_scrambled_trees_give_sorted_spans_inside_them(parsed_examples):
    rng = random.Random(0)

    def scramble(tree):
        if tree.is_preterminal:
            return tree
        children = [scramble(child) for child in tree.children]
        return Tree(tree.label, tuple(rng.choices(children, k=len(children))))

    for _, tree in parsed_examples:
        scrambled = scramble(tree)
        found = label_tree(scrambled)
        assert found == sorted(set(found))
        assert all(0 <= start < end <= len(scrambled.leaves()) for start, end, _ in found)
