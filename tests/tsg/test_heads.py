import pickle

import pytest

from tsg.errors import InputError
from tsg.heads import HeadRules

RULES = """
# A comment
punctuation , .
A left      X Y
B left-any  X Y
C right     X Y
D right-any X Y
D left      Z
"""


@pytest.mark.parametrize(
    ("rule", "head"),
    [
        ("S -> PP , NP VP .", 3),
        ("S -> S , CC S .", 0),
        ("VP -> ADVP MD VP", 1),
        ("VP -> VP CC VP", 0),
        ("VP -> VBG CC VBD NP", 0),
        ("NP -> DT NML HYPH NN NNS", 4),
        ("NP -> NP , NP ,", 0),
        ("NP -> DT NN POS", 2),
        ("NP -> DT JJS", 1),
        ("NML -> NN HYPH NN", 2),
        ("ADJP -> NN HYPH VBN", 2),
        ("PP -> ADVP IN NP", 1),
        ("SBAR -> WHNP S", 0),
        ("SQ -> VBZ NP VP", 0),
        ("PRN -> -LRB- NP -RRB-", 1),
        ("NEVER-SEEN -> `` FOO BAR", 1),
    ],
)
def test_penn_heads(rule, head):
    label, _, *children = rule.split()
    assert HeadRules.load().head_index(label, tuple(children)) == head


@pytest.mark.parametrize(
    ("label", "children", "head"),
    [
        ("A", "Y X X", 1),
        ("B", "Z Y X", 1),
        ("C", "X X Y", 1),
        ("D", "X Y Z", 1),
        ("D", "Q Z Z", 1),
        ("C", "Q Q .", 1),
        ("D", ", Q Q", 1),
        ("C", ", .", 1),
        ("E", ", Q Q", 1),
    ],
)
def test_searches_and_fallbacks(label, children, head):
    assert HeadRules(RULES).head_index(label, tuple(children.split())) == head


def test_a_star_covers_other_phrases():
    assert HeadRules(RULES + "* right").head_index("E", ("Q", "Q", ".")) == 1


def test_a_file_saved_on_windows_loads_and_its_text_restores_it(tmp_path):
    path = tmp_path / "mine.heads"
    path.write_bytes(RULES.replace(" ", "\t").replace("\n", "\r\n").encode("utf-8-sig"))
    rules = HeadRules.load(path)
    for copy in rules, HeadRules(rules.text), pickle.loads(pickle.dumps(rules)):
        assert copy.head_index("C", ("X", "X", "Y")) == 1
        assert copy.punctuation == {",", "."}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A left X\nB leftmost X\n", "mine.heads, line 2: .*left-any"),
        ("A\n", "line 1"),
        ("# only a comment\n", "holds no head rule"),
    ],
)
def test_bad_files_are_refused(tmp_path, text, message):
    path = tmp_path / "mine.heads"
    path.write_text(text)
    with pytest.raises(InputError, match=message):
        HeadRules.load(path)
