import pickle
from itertools import product

import numpy as np
import pytest

from tsg import head_model_steps as facts
from tsg import storage
from tsg.errors import InputError
from tsg.head_model import HeadModel
from tsg.head_model_design import DECISIONS
from tsg.heads import HeadRules
from tsg.tree import Tree

SINGULAR = ["owl", "fox", "hen", "eel"]


def clause(determiner, noun, verb):
    noun_tag = "NNS" if noun.endswith("s") else "NN"
    verb_tag = "VBZ" if verb.endswith("s") else "VBP"
    return Tree.from_string(
        f"(TOP (S (NP (DT {determiner}) ({noun_tag} {noun})) (VP ({verb_tag} {verb})) (. .)))"
    )


TREES = [
    tree
    for noun, verb in product(SINGULAR, ["sleep", "hunt", "wait"])
    for tree in (clause("this", noun, verb + "s"), clause("these", noun + "s", verb))
] * 2


@pytest.fixture(scope="module")
def model():
    return HeadModel.train(iter(TREES), HeadRules.load())


def test_the_steps_of_a_tree(model):
    names = ["-", "word", "?", *(label.strip() for label in model.labels)]
    columns = [facts.LABEL, facts.PARENT, facts.SIBLING, facts.GOVERNOR_TAG, facts.PREVIOUS]
    _, _, steps = model._prepare([clause("this", "owl", "hunts")])
    described = [
        " ".join(
            [
                ["head", "left", "right", "root"][step[facts.SIDE]],
                *(names[number] for number in step[columns]),
                f"=> {names[step[facts.NEW_LABEL]]} {names[step[facts.NEW_TAG]]}",
                str(step[facts.TOKEN]),
            ]
        )
        for step in steps
    ]
    assert described == [
        "root - - - - - => TOP VBZ 2",
        "head TOP - - - - => S - 2",
        "left TOP - - - - => - - 2",
        "right TOP - - - - => - - 2",
        "head S TOP - - - => VP - 2",
        "left S TOP - - - => NP NN 1",
        "left S TOP - - NP => - - 2",
        "right S TOP - - - => . . 3",
        "right S TOP - - . => - - 2",
        "head NP S VP VBZ - => word - 1",
        "left NP S VP VBZ - => DT DT 0",
        "left NP S VP VBZ DT => - - 1",
        "right NP S VP VBZ - => - - 1",
        "head VP S - - - => word - 2",
        "left VP S - - - => - - 2",
        "right VP S - - - => - - 2",
    ]


@pytest.mark.parametrize("name", DECISIONS)
def test_each_decision_sums_to_one_in_seen_and_unseen_contexts(model, name):
    strange = Tree.from_string("(TOP (ODD (NP (ZZ quux) (NN owl)) (VBZ hunts)))")
    _, _, steps = model._prepare([TREES[0], strange])
    is_made, design = DECISIONS[name]
    distribution = model.distributions[name]
    for step in steps[is_made(steps)]:
        choices = np.tile(step, (distribution.outcome_count, 1))
        choices[:, design.outcome] = range(len(choices))
        assert np.exp(distribution.logprobs(choices)).sum() == pytest.approx(1, abs=1e-5)


def test_the_trees_of_a_small_language_hold_nearly_all_probability():
    model = HeadModel.train(TREES * 50, HeadRules.load())
    nouns = SINGULAR + [noun + "s" for noun in SINGULAR]
    verbs = ["sleep", "hunt", "wait", "sleeps", "hunts", "waits"]
    language = [clause(*words) for words in product(["this", "these"], nouns, verbs)]
    assert 0.9 < np.exp(model.logprobs(language)).sum() < 1


def test_agreement_errors_cost_and_are_charged_to_the_dependent(model):
    good = clause("this", "owl", "hunts")
    trees = [good, clause("these", "owl", "hunts"), clause("this", "owl", "hunt")]
    scores = model.token_scores(trees)
    gains = sum(scores.logprobs[name] - scores.baselines[name] for name in DECISIONS).reshape(3, 4)
    assert gains[0].min() > 0
    assert gains[1:].argmin(axis=1).tolist() == [0, 1]
    totals = sum(scores.logprobs.values()).reshape(3, 4).sum(axis=1)
    assert totals == pytest.approx([model.logprobs([tree])[0] for tree in trees])
    assert totals[0] > totals[1:].max() + 1


def test_reranking_picks_the_best_tree_and_counts_each_once(model):
    good = TREES[0]
    flat = Tree("TOP", (Tree("S", tuple(t for t in good.subtrees() if t.is_preterminal)),))
    best, logprob = model.rerank([flat, good, good])
    assert best == good
    assert logprob == pytest.approx(np.log(np.exp(model.logprobs([flat, good])).sum()))


def test_unknown_words_share_the_probability_of_their_shape():
    rare = [clause("this", noun, "hunts") for noun in ("newt", "wren", "moth")]
    model = HeadModel.train(TREES + rare, HeadRules.load())
    nouns = ["newt", "vole", "Vole", "owl"]
    seen_once, unseen, odd, known = model.logprobs([clause("this", n, "hunts") for n in nouns])
    assert odd < seen_once == unseen < known
    unigrams = np.exp(model.token_scores([rare[0]]).unigrams)
    assert unigrams[1] / unigrams[3] == pytest.approx((3 + 1) / 3 / (len(TREES) + 3 + 1))


def test_word_classes_stand_in_for_unseen_words():
    classes = {"newt": 0, "wren": 0, "vole": 0, "slowly": 1, "soon": 1}
    rare = [clause("this", noun, "hunts") for noun in ("newt", "wren")]
    model = HeadModel.train(TREES + rare, HeadRules.load(), word_classes=classes)
    vole, soon = model.logprobs([clause("this", noun, "hunts") for noun in ("vole", "soon")])
    assert vole > soon + 1


def test_spelling_and_a_first_capital_do_not_matter():
    def quoted(first, mark):
        return Tree("TOP", (Tree("NN", (first,)), Tree("-LRB-", (mark,))))

    model = HeadModel.train([quoted("owl", "-LRB-")] * 3, HeadRules.load())
    plain, typed = model.logprobs([quoted("owl", "-LRB-"), quoted("Owl", "(")])
    assert plain == typed


def test_a_stored_or_pickled_model_scores_the_same(model, tmp_path):
    storage.save(tmp_path / "model", "head model", 1, {}, model.to_arrays())
    restored = HeadModel.from_arrays(storage.load(tmp_path / "model", "head model", 1)[1])
    trees = [*TREES, clause("these", "vole", "digs")]
    for copy in restored, pickle.loads(pickle.dumps(model)):
        assert copy.logprobs(trees).tolist() == model.logprobs(trees).tolist()
        assert copy.head_rules.text == model.head_rules.text


def test_a_very_deep_tree_and_no_trees_are_scored(model):
    tree = word = Tree("NN", ("owl",))
    for _ in range(3000):
        tree = Tree("NP", (word, tree))
    assert np.isfinite(model.logprobs([tree])[0])
    assert len(model.logprobs([])) == len(model.token_scores([]).unigrams) == 0


@pytest.mark.parametrize("text", ["(S (NP) (VP (VB go)))", "(NP an (NN owl))"])
def test_fragments_are_refused(model, text):
    with pytest.raises(InputError, match="whole trees"):
        model.logprobs([Tree.from_string(text)])


def test_no_trees_cannot_be_learned_from_or_reranked(model):
    with pytest.raises(InputError, match="no trees"):
        HeadModel.train([], HeadRules.load())
    with pytest.raises(InputError, match="no trees"):
        model.rerank([])
