"""Missing, extra and misplaced words. Each function lists the edits that it could make."""

from collections.abc import Iterator

from classify.errors.edits import (
    AUXILIARIES,
    Edit,
    Setting,
    complement,
    insert,
    is_active_verb,
    remove,
    siblings_after,
)
from features import inflection
from features.headed_tree import Node
from features.tree_grammar import FINITE_TAGS, subject_of

STOPS = (".", "?", "!")
MIN_OBJECT_SHARE = 0.8  # of a verb's uses, for it to need its object

_NOUN_START = ("CD", "JJ", "JJR", "JJS", "NN", "NNP", "NNPS", "NNS", "VBG", "VBN", "``")
# Words to put in, each with the tags before which it might well be right.
_INTRUDERS = {
    **dict.fromkeys(("the", "a", "their"), (*_NOUN_START, "RB", "RBS")),
    **dict.fromkeys(("of", "to", "for", "in", "with"), (*_NOUN_START, "DT", "PRP", "PRP$", ".")),
    **dict.fromkeys(("is", "are", "was", "be", "have", "has"), ("VBG", "VBN", "VBD", "RB")),
    **dict.fromkeys(("do", "did", "will", "can"), ("VB", "VBP", "VBD", "RB")),
    **dict.fromkeys(("it", "he", "they", "you", "them"), ("IN", "TO", ".", ",")),
    **dict.fromkeys(("that", "which", "what", "who"), (*_NOUN_START, "DT", "PRP", "PRP$", "EX")),
}
_MOBILE = ("RB", "RBR", "RP", "UH", "CD", "NNP", "FW", "SYM")  # often as good in another place
_UNFINISHED = ("CC", "DT", "IN", "MD", "POS", "PRP$", "TO", "WDT", "WP", "WRB", ",")


def missing_word(setting: Setting) -> Iterator[Edit]:
    for word in setting.tree.words:
        if _is_needed(word, setting):
            yield remove(word)
        if is_active_verb(word) and complement(word) == "NP":
            taken = siblings_after(word)[0]
            share = setting.frames.share(inflection.verb(word.word), "NP") or 0
            if share >= MIN_OBJECT_SHARE and taken.end - taken.start <= 3:
                yield remove(taken)


def extra_word(setting: Setting) -> Iterator[Edit]:
    random = setting.random
    for word in setting.tree.words[1:]:
        intruder = random.choice(list(_INTRUDERS))
        if word.label not in _INTRUDERS[intruder] and word.word[0].isalpha():
            yield insert(word.start, intruder)
        can_repeat = word.label in (*_MOBILE, "JJ") or word.word in ("had", "that", "do", "her")
        if word.word.isalpha() and not can_repeat and random.random() < 0.15:
            yield insert(word.end, word.word)
    for clause in setting.tree.phrases:
        if clause.label != "S" or clause.head.label not in FINITE_TAGS:
            continue
        # A pronoun that says again what the subject or a relative pronoun has said.
        subject, above = subject_of(clause), clause.parent
        is_relative = above is not None and above.children[0].label == "WHNP"
        if subject is None and is_relative:
            yield insert(clause.start, random.choice(("it", "he", "they")))
        elif subject and is_relative and setting.tag(clause.end - 1)[:2] in ("VB", "IN"):
            yield insert(clause.end, random.choice(("it", "him", "them")))
        elif subject and subject.head.label in ("NN", "NNS"):
            yield insert(subject.end, "it" if subject.head.label == "NN" else "they")


def word_order(setting: Setting) -> Iterator[Edit]:
    words = setting.tree.words
    for word in words:
        distance = setting.random.choice((-3, -2, -1, 1, 1, 2, 3))
        start, end = min(word.start, word.start + distance), max(word.end, word.end + distance)
        if start >= 0 and end <= len(words) and _order_matters(word, words[start:end], setting):
            stretch = [as_inside(other, setting) for other in words[start:end]]
            moved = stretch[1:] + stretch[:1] if distance > 0 else stretch[-1:] + stretch[:-1]
            yield Edit(start, end, moved)
        is_after_adverb = (
            setting.tag(word.start - 1) == "RB" and setting.word(word.start - 1) != "n't"
        )
        if is_after_adverb and is_active_verb(word) and complement(word) == "NP":
            yield Edit(word.start - 1, word.end, (word.word, setting.word(word.start - 1)))


def cut_off(setting: Setting) -> Iterator[Edit]:
    """End the sentence where more must follow, with its full stop or without."""
    size = len(setting.tokens)
    keeps_stop = setting.tokens[-1] in STOPS and setting.random.random() < 0.5
    for word in setting.tree.words[2:-2]:
        leads = word.label in _UNFINISHED or word.word in AUXILIARIES
        is_attribute = word.label == "JJ" and word.parent_label == "NP"
        if (leads or is_attribute) and siblings_after(word) and not _stands_alone(word):
            yield Edit(word.end, size - keeps_stop, ())


def _is_needed(word: Node, setting: Setting) -> bool:
    phrase, following = word.parent, setting.tag(word.end)
    if phrase is None or not word.word.isalpha() or len(setting.tokens) < 4:
        return False
    if word.label in FINITE_TAGS:
        # Without its auxiliary, a participle may pass for a past tense, and a question for speech.
        after = [node.head.label for node in siblings_after(word) if node.label == "VP"]
        return word.start > 0 and after[:1] not in (["VBN"], ["VB"]) and following != "VBD"
    if word.label == "VB":
        return word.start > 0
    if word.label in ("PRP", "EX"):
        return word.start > 0 and phrase.parent_label == "S" and setting.tag(word.start - 1) != "CC"
    if word.label in ("NN", "NNS"):
        before = setting.word(word.start - 1)
        return phrase.head is word and before in ("a", "an", "the", "my", "our", "their", "your")
    if word.label in ("WP", "WDT"):
        return following in FINITE_TAGS and following != "VBD"
    if word.label == "TO" and phrase.label == "VP":
        return setting.word(word.start - 1) not in ("help", "helps", "helped", "and")
    is_compound = setting.tag(word.start - 1)[:2] == "NN" and following in _NOUN_START
    return word.label in ("IN", "TO") and phrase.label == "PP" and not is_compound


def _order_matters(moved: Node, stretch: list[Node], setting: Setting) -> bool:
    if not all(word.word.isalpha() for word in stretch) or moved.label in _MOBILE:
        return False
    passed = [word.label for word in stretch if word is not moved]
    modifiers = ("JJ", "NN", "NNP", "CC", "VBN")
    if all(tag in _MOBILE for tag in passed) or all(word.label in modifiers for word in stretch):
        return False
    could_invert = any(word.word in AUXILIARIES or word.label == "MD" for word in stretch)
    return not (could_invert and stretch[0].start == 0)


def as_inside(word: Node, setting: Setting) -> str:
    """A token without the capital that it owes to coming first."""
    token = setting.tokens[word.start]
    return word.word if word.start == 0 and word.label[:3] != "NNP" and token != "I" else token


def _stands_alone(word: Node) -> bool:
    """Whether a sentence may well end on this word, as in `I think she will.`"""
    pronouns = ("this", "that", "these", "those", "some", "all", "both", "her", "his", "before")
    return word.word in pronouns or word.label in ("MD", "POS") or word.word in AUXILIARIES
