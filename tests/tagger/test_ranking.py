"""The sparse tagger's second model, which only partly labelled data trains."""

from itertools import permutations, product

import pytest

from tagger import Tagger
from tagger.examples import Example
from tagger.training import train

OPENERS = {"只要": "ENOUGH", "如果": "IF"}
CLAUSES = ["学生看书", "老师喝茶", "妈妈做饭", "孩子睡觉"]
NEW_CLAUSES = ["朋友唱歌", "医生开车", "爸爸写字"]


def pairs(clauses):
    """Only a function word far back tells which item 就 is, and a nearer one hides it."""
    found = []
    for opener, (first, second, third) in product(OPENERS, permutations(clauses, 3)):
        before = f"{opener}{first}，而且{second}，甚至{third[:2]}"
        mark = len(before), len(before) + 1, OPENERS[opener]
        found.append(Example(f"{before}就{third[2:]}。", "zh", (mark,), partial=True))
    return found


@pytest.fixture(scope="module")
def tagger():
    return train(pairs(CLAUSES))


def test_rivals_are_told_apart_by_a_distant_function_word(tagger):
    for example in pairs(NEW_CLAUSES):
        [profile] = tagger.tag(example.sentence)
        assert max(zip(profile.scores, profile.gis, strict=True))[1] == example.gis[0]


def test_a_threshold_only_leaves_out_the_lower_scores(tagger, monkeypatch):
    def scores(threshold):
        monkeypatch.setattr(tagger, "threshold", threshold)
        [profile] = tagger.tag("如果下雨，我就不去，他就来。")
        return dict(zip(profile.gis, profile.scores, strict=True))

    every = scores(0.01)
    bar = max(every.values()) - 0.01
    assert {} != scores(bar) == {mark: s for mark, s in every.items() if s > bar} != every


def test_the_ranking_is_saved(tagger, tmp_path):
    tagger.save(tmp_path / "model")
    text = pairs(NEW_CLAUSES)[0].sentence
    assert Tagger.load(tmp_path / "model").tag(text) == tagger.tag(text)


def test_fully_labelled_items_are_not_ranked(made_up):
    def ranked(examples):
        part = train(examples).model.parts["en"]
        return {part.settings["labels"][n] for n in part.arrays.get("ranking.labels", [])}

    partly = Example(
        "the cat walked home.", "en", ((0, 3, "ARTICLE"), (15, 19, "HOME")), None, True
    )
    assert ranked(made_up(10)) == set()
    assert ranked([*made_up(10), partly]) == {"HOME"}
