import pytest

from features import reranking_templates as templates
from features.headed_tree import add_heads
from tsg.heads import HeadRules
from tsg.tree import Tree

SIMPLE = "(TOP (S (NP (DT The) (NN owl)) (VP (MD will) (VP (VB hunt))) (. .)))"
COORDINATED = "(TOP (NP (NP (NNS owls)) (, ,) (NP (NNS bats)) (CC and) (NP (JJ red) (NNS foxes))))"


def events(template, text=SIMPLE):
    tree = Tree.from_string(text)
    return list(template(add_heads(tree, tree.leaves(), HeadRules.load())))


@pytest.mark.parametrize(
    ("template", "count", "name", "span"),
    [
        (templates.rule, 5, "Rule VP -> MD VP", (2, 4)),
        (templates.word_ancestors, 10, "Word the DT NP", (0, 1)),
        (templates.word_edges, 36, "WordEdges NP 2 before=_ after=will", (0, 3)),
        (templates.word_edges, 36, "WordEdges VP 1 last=hunt after=.", (3, 5)),
        (templates.child_ngrams, 23, "NGram S: NP VP* .", (0, 5)),
        (templates.child_ngrams, 23, "NGram S: . _", (4, 5)),
        (templates.annotated_rules, 10, "ParentRule S > NP -> DT NN", (0, 2)),
        (templates.annotated_rules, 10, "HeadRule S -> NP VP . head=will", (0, 5)),
        (templates.lexical_child_ngrams, 14, "HeadNGram S: NP[NN] VP[MD/will]", (0, 4)),
        (templates.heaviness, 4, "Heavy VP 2 rest=1 last=_ after=.", (2, 4)),
        (templates.neighbours, 8, "Neighbours DT NN [VP 2] .", (2, 4)),
        (templates.dependencies, 13, "Heads NN/owl < MD/will", (1, 3)),
        (templates.dependencies, 13, "Heads DT < NN < MD", (0, 2)),
        (templates.dependencies, 13, "ContentHeads NN/owl < VB/hunt", (1, 4)),
        (templates.head_pairs, 4, "LexFunHeads NN NN", (1, 2)),
        (templates.word_projections, 4, "WProj hunt S TOP", (3, 4)),
        (templates.head_trees, 7, "HeadTree (TOP (S NP (VP MD VP) .))", (2, 3)),
        (templates.head_trees, 7, "ContentTree (TOP (S NP (VP MD (VP (VB hunt))) .))", (3, 4)),
        (templates.ngram_trees, 8, "NGramTree (S (VP (VP VB)) .)", (3, 5)),
        (templates.ngram_trees, 8, "NGramTree (S (NP (NN owl)) (VP (MD will)))", (1, 3)),
    ],
)
def test_templates_on_a_worked_example(template, count, name, span):
    found = events(template)
    assert (name, 1, *span) in found
    assert len(found) == count


def test_the_right_branch_passes_over_final_punctuation():
    on, off = (
        value / templates.RIGHT_BRANCH_UNIT for _, value, *_ in events(templates.right_branch)
    )
    assert (on, off) == pytest.approx((5, 4))


def test_conjuncts_are_compared_in_pairs():
    assert events(templates.conjunct_lengths, COORDINATED) == [
        ("CoLenPar +0", 1, 0, 3),
        ("CoLenPar +1 last", 1, 2, 6),
    ]
    assert [name for name, *_ in events(templates.conjunct_shapes, COORDINATED)] == [
        "CoPar depth 1 same",
        "CoPar depth 2 same",
        "CoPar depth 1 same",
        "CoPar depth 2 different",
    ]


@pytest.mark.parametrize("text", [SIMPLE, COORDINATED, "(TOP (. !))"])
def test_every_span_holds_tokens_of_the_sentence(text):
    size = len(Tree.from_string(text).leaves())
    for template in templates.LOCAL + templates.NON_LOCAL:
        for name, _, start, end in events(template, text):
            assert 0 <= start < end <= size, name
