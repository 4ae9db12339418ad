import itertools
import math
from collections import Counter

import numpy as np
import pytest

import tsg
from tsg import gibbs
from tsg.chain import Chain, Sampler, run_chain
from tsg.estimate import count_fragments
from tsg.forest import Forest
from tsg.tree import Tree


def rule_of(node):
    return node.label, tuple(c if isinstance(c, str) else Tree(c.label) for c in node.children)


def segment(trees, cuts):
    """The fragments that one cut flag per node, in pre-order, makes."""
    flags, fragments = iter(cuts), []

    def visit(node):
        if isinstance(node, str):
            return node
        is_cut = next(flags)
        part = Tree(node.label, tuple(visit(child) for child in node.children))
        if is_cut:
            fragments.append(part)
        return Tree(node.label) if is_cut else part

    for tree in trees:
        visit(tree)
    return fragments


def log_joint(trees, cuts, alpha, stop):
    """The model's probability, one draw at a time."""
    rules = Counter(rule_of(node) for tree in trees for node in tree.subtrees())
    labels = Counter(node.label for tree in trees for node in tree.subtrees())
    counts, totals, total = Counter(), Counter(), 0.0
    for fragment in segment(trees, cuts):
        nodes = [node for node in fragment.subtrees() if node.children]
        prior = math.log(alpha * stop) + (len(nodes) - 1) * math.log(1 - stop)
        prior += sum(math.log(rules[rule_of(node)] / labels[node.label]) for node in nodes)
        total += np.logaddexp(math.log(counts[fragment]), prior) if counts[fragment] else prior
        total -= math.log(totals[fragment.label] + alpha)
        counts[fragment] += 1
        totals[fragment.label] += 1
    return total


@pytest.mark.parametrize(
    ("texts", "alpha", "stop"),
    [
        (["(S (A a) (B b))", "(S (A a) (B b))", "(S (A a) (B c))"], 1.0, 0.5),
        # The outer and the inner fragment can be one and the same here.
        (["(X (X (X (X (X a)))))", "(X (X (X a)))"], 0.5, 0.7),
        (["(N (N (N a) (N a)) (N (N a) (N a)))"], 10.0, 0.3),
    ],
)
def test_long_run_frequencies_match_the_enumerated_posterior(texts, alpha, stop):
    trees = [Tree.from_string(text) for text in texts]
    forest = Forest.from_trees(trees)
    states = list(itertools.product(*[(0, 1) if free else (1,) for free in forest.nodes.free]))
    posterior = np.exp([log_joint(trees, state, alpha, stop) for state in states])

    sampler, seen = Sampler(forest, np.ones(len(forest.leaf)), alpha, stop), Counter()
    for sweep in range(40_000):
        sampler.sweep((sweep,))
        seen[tuple(sampler.state.cut.tolist())] += 1
    frequencies = np.array([seen[state] for state in states]) / seen.total()
    assert np.abs(frequencies - posterior / posterior.sum()).sum() / 2 < 0.025


def random_tree(random, depth):
    label = str(random.choice(["A", "B"]))
    if depth == 0 or random.random() < 0.2:
        return Tree(label, (str(random.choice(["x", "y"])),))
    return Tree(label, tuple(random_tree(random, depth - 1) for _ in range(random.integers(1, 4))))


@pytest.mark.parametrize("seed", range(4))
def test_running_counts_and_likelihood_match_the_segmentation(seed):
    random = np.random.default_rng(seed)
    trees = [random_tree(random, 4) for _ in range(60)]
    forest = Forest.from_trees(trees)
    sampler = Sampler(forest, np.ones(len(forest.leaf)), 50, 0.3)  # this outgrows its first table
    for sweep in range(15):
        sampler.sweep((seed, sweep))
    state = sampler.state
    roots, counts = gibbs.census(state)
    assert sorted(counts) == sorted(Counter(segment(trees, state.cut)).values())
    likelihood = gibbs.log_likelihood(state.cost[roots], counts, state.totals, 50.0, 0.3)
    assert likelihood == pytest.approx(log_joint(trees, state.cut, 50, 0.3), rel=1e-4)


def test_a_fragment_too_large_for_floats_is_still_sampled():
    """In a tree whose rules are all new, a node is cut at the prior odds, however large it is."""
    trees = [Tree("S", tuple(Tree("T", (f"w{index}",)) for index in range(2000)))]
    forest = Forest.from_trees(trees)
    sampler = Sampler(forest, forest.is_root, 1e9, 0.25)
    sampler.sweep((0,))
    assert sampler.state.cut.mean() == pytest.approx(0.25, abs=0.03)


def test_kept_fragments_have_their_mean_counts_and_no_rule_is_lost(toy_trees):
    forest = Forest.from_trees(toy_trees)
    recipe = tsg.Recipe.paper(iterations=60)
    chain, seen = Chain.start(np.ones(len(forest.leaf))), Counter()
    for sweep in recipe.averaged_sweeps():
        chain = run_chain(forest, recipe, 0, chain, sweep)
        seen.update(segment(toy_trees, chain.cut))
    assert list(recipe.averaged_sweeps()) == [30, 40, 50, 60]

    counted = count_fragments(forest, [chain], recipe)
    rules = np.add.reduceat(counted.arities > 0, counted.bounds[:-1], dtype=int)
    large = [
        n / 4 for each, n in seen.items() if any(t.children for t in list(each.subtrees())[1:])
    ]
    expected = sorted(0.95 * mean for mean in large if mean >= recipe.min_count)
    assert expected
    assert sorted(counted.logprobs[rules > 1]) == pytest.approx(expected)
    assert counted.logprobs @ rules == pytest.approx(len(forest.leaf))
