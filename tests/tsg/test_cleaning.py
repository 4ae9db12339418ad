import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tsg.brackets import read_brackets
from tsg.cleaning import Cleaner
from tsg.tokens import normalize, tokenize
from tsg.tree import Tree


def clean(text):
    (node,) = read_brackets(text)
    return Cleaner(text).clean(node)


@pytest.mark.parametrize(
    ("published", "expected"),
    [
        ("(INTJ (UH Oh)) (S (VB Run))", "(INTJ (UH Oh)) (S (VB Run))"),
        ("(S (VB Wait)) (. !)", "(S (VB Wait)) (. !)"),
        ("(S-TPC=2 (NP-SBJ-1 (-NONE- *PRO*)) (VP (VB-3 go)))", "(S (VP (VB go)))"),
        ("(NP (NP (NN tea)) (SBAR (-NONE- *ICH*-1)))", "(NP (NN tea))"),
        ("(S (NP-SBJ -NONE- *-1) (VB go))", "(S (VB go))"),
        ("(NP (CD (-NONE- 0)) (NN (-NONE- *)) (NNS cups))", "(NP (CD 0) (NNS cups))"),
        ("(S (NFP ...) ( (VP (VB go))))", "(S (NFP ...) (VP (VB go)))"),
        ("(NP New York)", "(NP (XX New) (XX York))"),
        ("(NP\xa0(NN a\u2009b)\xa0(LS \xa0c))", "(NP (NN a) (NN b) (LS c))"),
        ("(S (CODE <TURN>) (EDITED (PRP I)) (PRP I) (SU /))", "(S (PRP I))"),
        ("(NP (CODE -LRB-) (NN a) (-RSB- ]))", "(NP (-LRB- -LRB-) (NN a) (-RRB- -RSB-))"),
        ('(NP (" ") (NN a) (" "))', "(NP (`` ``) (NN a) ('' ''))"),
        ("(NP (\" ') (NN a) (\" '))", "(NP (`` `) (NN a) ('' '))"),
        ("(@NP (NP^S (^NN a)) (^ b))", "(NP (NP (NN a)) (XX b))"),
    ],
)
def test_penn_style(published, expected):
    assert str(clean(f"( {published} )")) == f"(TOP {expected})"


@pytest.mark.parametrize(
    ("published", "text"),
    [
        ("(PRP It) (VBZ RSQUOs) (CD 1$$2) (CC and\\/or) (JJ ice-cold)", "It's 1/2 and/or ice-cold"),
        ("(NNS Cats) (POS ?) (VBP do) (RB n?t) (, ?) (RB ever) (. ?)", "Cats' don't--ever?"),
        ('(" ") (WRB Why) (, ?) (" ") (NNP Al) (VBZ &#39;s)', '"Why?" Al\'s'),
        ("(`` “) (NNP Al) (POS ’s) ('' ”) (CODE <bracket>) (CODE <$$bracket>)", "“Al’s” []"),
        ("(ADD http:$$$$a.example$$b?c=d)", "http://a.example/b?c=d"),
    ],
)
def test_leaves_are_the_tokens_of_ordinary_text(published, text):
    assert clean(f"( (S {published}) )").leaves() == normalize(tokenize(text))


def test_historical_style_keeps_case_and_clause_type():
    published = """( (IP-MAT-SPE (NP-SBJ-1 *con*) (" "-") (RP upp$-upp) (VBDI $götvaði-götva)
        (NP-OB1 (N-A hest$-hestur) (D-A $inn-hinn)) (CODE {COM:dash}) (, ---)
        (CP-REL-2 (WNP-3 0) (C 0) (NPR-D Stóra<dash/>Hóli-stóri<dash/>hóll) (NUM-N 0-0))
        (" "-") (. .-.)) (ID 2000.DEMO.NAR-FIC,.1))"""
    assert str(clean(published)) == (
        "(TOP (IP-MAT (`` ``) (VBDI uppgötvaði) (NP (N-A hestinn)) (, -)"
        " (CP-REL (NPR-D Stóra-Hóli) (NUM-N 0)) ('' '') (. .)))"
    )


WORDS = ["tea", "ice-cold", "0", "*", "$", "$$", "US$", "?", "n't", "``", "'", "-LRB-", "RSQUO"]


def printed_trees(phrases, tags):
    def phrase(below):
        children = st.lists(below, min_size=2, max_size=3).map(tuple)
        return st.builds(Tree, st.sampled_from(phrases), children)

    words = st.builds(Tree, st.sampled_from(tags), st.tuples(st.sampled_from(WORDS)))
    return st.recursive(words, phrase, max_leaves=8)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    printed_trees(["S", "NP"], ["NN", "POS", ",", "``", "SYM", "-LRB-"])
    | printed_trees(["IP-MAT", "NP"], ["N-A", "NUM-N", ","])
)
def test_clean_trees_read_back_unchanged(below):
    tree = Tree("TOP", (below,))
    assert clean(str(tree)) == tree
