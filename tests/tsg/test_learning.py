import itertools
import json
import math

import nltk
import numpy as np
import pytest

import tsg
from tsg import learning, storage, subcategories
from tsg.binarize import binarize
from tsg.forest import Forest
from tsg.heads import HeadRules
from tsg.limits import MAX_DEPTH
from tsg.tree import Tree


def probabilities(grammar):
    return {str(fragment): probability for probability, fragment in grammar.ranked()}


def test_the_seed_decides_the_grammar(toy_trees):
    first, again, other = (
        tsg.learn(toy_trees, tsg.Recipe(iterations=30, splits=1, seed=seed)) for seed in (1, 1, 2)
    )
    assert first.digest == again.digest != other.digest


def test_each_label_has_a_distribution(toy_grammar):
    for grammar in (toy_grammar.tsg, toy_grammar.pcfg):
        fragments = grammar.fragments
        assert np.bincount(fragments.roots, np.exp(fragments.logprobs)) == pytest.approx(1)


def test_the_pcfg_has_the_treebanks_relative_frequencies(toy_grammar):
    rules = probabilities(toy_grammar.pcfg)
    assert rules["(NP NNS)"] == pytest.approx(6 / 12)
    assert rules["(VP VBP NP PP)"] == pytest.approx(1 / 6)


@pytest.mark.parametrize(
    "recipe",
    [tsg.Recipe.paper(iterations=20), tsg.Recipe(20, start="spinal"), tsg.Recipe(20, splits=2)],
)
def test_training_trees_come_back_in_their_own_labels(toy_trees, recipe):
    parser = tsg.Parser(tsg.learn(toy_trees, recipe))
    assert [parser.parse(tree.leaves()).tree for tree in toy_trees] == toy_trees


def test_a_forest_holds_its_trees_in_pre_order(toy_trees):
    forest = Forest.from_trees(toy_trees)
    nodes = [node for tree in toy_trees for node in tree.subtrees()]
    assert [forest.labels[label] for label in forest.nodes.label] == [n.label for n in nodes]
    assert list(itertools.compress(nodes, forest.is_root)) == toy_trees
    for index in np.flatnonzero(~forest.is_root):
        parent, position = forest.nodes.parent[index], forest.nodes.position[index]
        assert nodes[parent].children[position] is nodes[index]
    tagged = [pair for tree in toy_trees for pair in tree.tagged()]
    assert [forest.leaves[leaf] for leaf in forest.leaf if leaf >= 0] == tagged


@pytest.mark.parametrize("text", ["(S (NP) (V go))", "(S we (V go))", "(S (N we) go)", "(S we go)"])
def test_a_word_without_a_tag_or_a_tag_without_a_word_is_refused(text):
    with pytest.raises(tsg.InputError, match="every word needs a tag"):
        tsg.learn([Tree.from_string(text)])


@pytest.mark.parametrize("kind", [Tree, nltk.Tree])
def test_built_trees_have_the_depth_limit_of_files(toy_trees, kind):
    def nested(depth):
        tree = "word"
        for _ in range(depth):
            tree = kind("X", (tree,))
        return tree

    grammar = tsg.learn([nested(MAX_DEPTH)], tsg.Recipe(iterations=1))
    assert grammar.was_trained_on(["word"])
    for depth in (MAX_DEPTH + 1, 5000):
        with pytest.raises(tsg.InputError, match=f"tree 2 is more than {MAX_DEPTH} levels deep"):
            tsg.learn([toy_trees[0], nested(depth), toy_trees[1]])


def test_a_spinal_start_joins_each_phrase_to_its_head():
    tree = Tree.from_string("(TOP (S (NP (DT a) (NN cat)) (VP (VBZ eats) (NP (NN fish)))))")
    cuts = learning._first_cuts(
        Forest.from_trees([tree]), tsg.Recipe(start="spinal"), HeadRules.load()
    )
    labels = [node.label for node in tree.subtrees()]
    assert list(itertools.compress(labels, cuts)) == ["TOP", "NP", "DT", "NP"]


def test_binarising_builds_outward_from_the_head():
    tree = Tree.from_string("(VP (RB then) (VBD gave) (NP (PRP it)) (PRT (RP up)))")
    assert str(binarize(tree, HeadRules.load())) == (
        "(VP (RB then) (@VP (@VP (VBD gave) (NP (PRP it))) (PRT (RP up))))"
    )


def test_subcategories_tell_subjects_from_objects():
    trees = [
        Tree.from_string(f"(TOP (S (PRP {subject}) (VP (VBD saw) (PRP {seen}))))")
        for subject, seen in itertools.product(["he", "they"], ["him", "them"])
    ] * 60
    parser = tsg.Parser(tsg.learn(trees, tsg.Recipe(1, splits=1, min_count=math.inf)))
    assert parser.parse("he saw them").status == "ok"
    assert parser.parse("them saw he").status == "no_parse"


def test_subcategory_posteriors_match_enumeration():
    forest = Forest.from_trees([Tree.from_string("(TOP (S (N (N a) (V b)) (V (V a))))")])
    model = subcategories._Model(forest, np.random.default_rng(0))
    model.split()
    model.fit(8)
    rules, words = model._probabilities()
    model.fit(1)
    expected, trees = np.zeros((len(forest.leaf), 2)), model._trees
    for states in itertools.product([0], *[(0, 1)] * (len(forest.leaf) - 1), [0]):
        weights = [
            words[~rule, states[node]]
            if rule < 0
            else rules[rule, states[node + 1], states[trees.right[node]], states[node]]
            for node, rule in enumerate(trees.rule)
        ]
        expected[np.arange(len(expected)), states[:-1]] += math.prod(weights)
    assert model.posterior[:-2] == pytest.approx(expected / expected[0].sum(), abs=1e-4)


def test_a_stopped_run_resumes_to_the_same_grammar(toy_trees, tmp_path, monkeypatch):
    recipe, checkpoint = tsg.Recipe(iterations=450, chains=2), tmp_path / "checkpoint"
    save_chains = learning.save_chains

    def save_then_stop(path, forest, recipe, chains):
        save_chains(path, forest, recipe, chains)
        if chains[0].sweeps_done == 350:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(learning, "save_chains", save_then_stop)
        tsg.learn(toy_trees, recipe, checkpoint=checkpoint)
    with pytest.raises(tsg.InputError, match="other trees"):
        tsg.learn(toy_trees[1:], recipe, checkpoint=checkpoint, resume=True)
    with tsg.workers(2):
        resumed = tsg.learn(toy_trees, recipe, checkpoint=checkpoint, resume=True)
    assert resumed.digest == tsg.learn(toy_trees, recipe).digest


def test_a_saved_grammar_is_whole(toy_grammar, tmp_path):
    toy_grammar.save(tmp_path / "toy.tsg")
    loaded = tsg.Grammar.load(tmp_path / "toy.tsg")
    assert (loaded.digest, loaded.settings) == (toy_grammar.digest, toy_grammar.settings)
    assert loaded.was_trained_on(["Owls", "hunt", "."])
    assert not loaded.was_trained_on(["Owls", "hide", "."])


@pytest.mark.parametrize("name", ["toy.prb", "toy.prb.gz", "toy.prb.xz"])
def test_an_export_reads_back(toy_grammar, tmp_path, name):
    toy_grammar.export(tmp_path / name)
    loaded = tsg.Grammar.load(tmp_path / name)
    assert probabilities(loaded.tsg) == pytest.approx(probabilities(toy_grammar.tsg))
    sentence = "Owls hunt mice in the barn."
    assert tsg.Parser(loaded).parse(sentence).tree == tsg.Parser(toy_grammar).parse(sentence).tree


@pytest.mark.parametrize(
    "line",
    ["(A _a_)", "2 (A _a_)", "nan (A _a_)", "1 (A _a_", "1 (A _a_))", "1 A", "1 (A)", "1 ( )"],
)
def test_a_bad_fragment_is_named_by_its_line(tmp_path, line):
    (tmp_path / "bad").write_text(f"1 (TOP A)\n{line}\n")
    with pytest.raises(tsg.InputError, match="line 2"):
        tsg.Grammar.load(tmp_path / "bad")


def test_truncated_foreign_and_newer_files_are_told_apart(toy_grammar, tmp_path):
    path = tmp_path / "file"
    toy_grammar.save(path)
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(tsg.InputError, match="truncated"):
        tsg.Grammar.load(path)
    storage.save(path, "classifier", 1, {}, {})
    with pytest.raises(tsg.InputError, match="is a classifier file"):
        tsg.Grammar.load(path)
    storage.save(path, "grammar", 99, {}, {})
    with pytest.raises(tsg.InputError, match="newer"):
        tsg.Grammar.load(path)
    for content in (json.dumps({}).encode(), bytes(range(128, 256))):
        path.write_bytes(content)
        with pytest.raises(tsg.InputError, match="not a grammar"):
            tsg.Grammar.load(path)


@pytest.mark.parametrize("setting", [{"alpha": 0}, {"stop": 1}, {"alpha": math.nan}, {"seed": -1}])
def test_impossible_settings_are_refused(setting):
    with pytest.raises(tsg.InputError, match=next(iter(setting))):
        tsg.Recipe(**setting)


@pytest.mark.parametrize(("tokens", "splits"), [(20_000, 0), (60_000, 2), (400_000, 3)])
def test_labels_are_split_only_in_a_treebank_large_enough(tokens, splits):
    assert tsg.Recipe().sized_for(tokens).splits == splits
    assert tsg.Recipe(binarize=False).sized_for(tokens).splits == 0
    assert tsg.Recipe(splits=1).sized_for(tokens).splits == 1
