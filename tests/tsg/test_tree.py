import pickle

import nltk
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tsg.errors import InputError
from tsg.tree import Tree

labels = st.sampled_from(["S", "NP", "PRP$", "-LRB-", "''", ",", "N-A"])
words = st.text(st.characters(categories="LMNPS", exclude_characters="()"), min_size=1, max_size=5)
trees = st.recursive(
    st.builds(Tree, labels, st.tuples(words)),
    lambda below: st.builds(Tree, labels, st.lists(below, min_size=1, max_size=3).map(tuple)),
    max_leaves=12,
)


@settings(derandomize=True, deadline=None)
@given(trees)
def test_round_trips_and_traversals_agree_with_nltk(tree):
    theirs = tree.to_nltk()
    assert Tree.from_string(str(tree)) == Tree.from_nltk(theirs) == tree
    assert pickle.loads(pickle.dumps(tree)) == tree
    assert tree.leaves() == theirs.leaves()
    assert tree.tagged() == theirs.pos()
    assert [node.to_nltk() for node in tree.subtrees()] == list(theirs.subtrees())


def test_nltk_reads_what_we_print():
    tree = Tree.from_string("(S\n\t(NP (NNS Owls))\n\t(VP (VBP hunt)))")
    assert str(tree) == "(S (NP (NNS Owls)) (VP (VBP hunt)))"
    assert nltk.Tree.fromstring(str(tree)) == tree.to_nltk()


def test_substitution_sites_print_bare_and_are_not_words():
    fragment = Tree.from_string("(S (NP) (VP (VBD said) (SBAR)))")
    assert str(fragment) == "(S NP (VP (VBD said) SBAR))"
    assert fragment.leaves() == ["said"]


def test_brackets_in_words_are_escaped():
    assert str(Tree("NN", ("form(s)",))) == "(NN form-LRB-s-RRB-)"


def test_deep_trees_need_no_recursion():
    text = "(X " * 5000 + "a" + ")" * 5000
    tree = Tree.from_string(text)
    assert (str(tree), tree.leaves()) == (text, ["a"])


@pytest.mark.parametrize("text", ["", "word", "(S (NN a)", "(NN a))", "(NN a) (NN b)"])
def test_anything_but_one_tree_is_refused(text):
    with pytest.raises(InputError):
        Tree.from_string(text)
