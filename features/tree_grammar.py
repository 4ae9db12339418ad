"""Templates for what English grammar demands of a Penn-style tree: agreement, forms and frames."""

from collections.abc import Iterator

from features.events import Event
from features.headed_tree import EDGE, HeadedTree, Node, pair_span

CLAUSES = frozenset({"S", "SINV", "SQ"})
FINITE_TAGS = frozenset({"MD", "VBD", "VBP", "VBZ"})
DETERMINER_TAGS = frozenset({"CD", "DT", "PDT", "PRP$", "WDT"})
NAMED_BY_HEAD = frozenset({"PP", "PRT", "SBAR", "S", "VP"})
PAIRED_MARKS = (("-lrb-", "-rrb-"), ("-lsb-", "-rsb-"), ("``", "''"))
MAX_COUNT = 4


def subjects(tree: HeadedTree) -> Iterator[Event]:
    """A finite verb with its subject, which for a relative clause is the noun outside it."""
    for clause in tree.phrases:
        if clause.label not in CLAUSES:
            continue
        subject, role = subject_of(clause), "subject"
        if subject is None:
            subject, role = _antecedent(clause), "antecedent"
        if subject is None:
            continue
        noun = "coordination" if subject.is_coordination else subject.head.marker
        for verb in _conjoined_heads(clause.head_child):
            if verb.label in FINITE_TAGS:
                yield f"{role} {noun}, verb {verb.marker}", 1, *pair_span(verb, subject.head)


def verb_forms(tree: HeadedTree) -> Iterator[Event]:
    """An auxiliary with the form of the verb that it governs, and the forms of conjoined verbs."""
    for phrase in tree.phrases:
        if phrase.label not in ("VP", "SQ", "SINV"):
            continue
        head = phrase.head
        relation = "conjunct" if phrase.head_child.children else "auxiliary"
        for child in phrase.children:
            if child.label == "VP" and child is not phrase.head_child:
                name = f"{relation} {head.marker}, verb {child.head.marker}"
                yield name, 1, *pair_span(child.head, head)


def determiners(tree: HeadedTree) -> Iterator[Event]:
    """A noun with its determiners or its lack of one, and `a` or `an` with the letter after it."""
    for phrase in tree.phrases:
        noun = phrase.head
        if phrase.label != "NP" or phrase.head_child is not noun or noun.label[:2] != "NN":
            continue
        found = [
            child.head.marker
            for child in phrase.children
            if child.label in DETERMINER_TAGS or child.head.label == "POS"
        ]
        name = f"determiner {' '.join(found) or 'none'}"
        span = pair_span(tree.words[phrase.start], noun)
        yield f"{name}, noun {noun.label}", 1, *span
        if noun.label == "NN":  # whether it can stand bare depends on the noun
            yield f"{name}, noun {noun.label}/{noun.word}", 1, *span
    for word in tree.words[:-1]:
        if word.word in ("a", "an"):
            letter = tree.words[word.end].word[0]
            yield f"article {word.word}, letter {letter}", 1, word.start, word.end + 1


def frames(tree: HeadedTree) -> Iterator[Event]:
    """What follows a verb in its phrase, and the preposition after any word that takes one."""
    for phrase in tree.phrases:
        head = phrase.head
        if phrase.label == "VP" and phrase.head_child is head:
            after = [
                child
                for child in phrase.children
                if child.start > head.start and child.label not in tree.punctuation
            ]
            labels = " ".join([child.label for child in after]) or EDGE
            nearest = _complement(after[0]) if after else EDGE
            end = min(head.end + 1, phrase.end)
            yield f"{head.marker} takes {labels}", 1, head.start, end
            yield f"{head.word} takes first {nearest}", 1, head.start, end
        for child in phrase.children:
            if child.label == "PP" and child.start > head.start:
                yield f"{head.word} with {child.head.word}", 1, *pair_span(child.head, head)


def clauses(tree: HeadedTree) -> Iterator[Event]:
    """Each clause by what introduces it, whether it has a subject, and the form of its verb."""
    for clause in tree.phrases:
        if clause.label in CLAUSES and clause.parent:
            verb, parent = clause.head, clause.parent
            place = parent.label
            if parent.head is not verb:
                place += f"[{parent.head.marker}]"
            form = "finite" if verb.label in FINITE_TAGS else verb.label
            subject = "a subject" if subject_of(clause) else "no subject"
            yield f"{place} > {clause.label}, {form}, {subject}", 1, verb.start, verb.end


def sentence_shape(tree: HeadedTree) -> Iterator[Event]:
    """The top rule, the number of finite verbs, and brackets or quotes that have no partner."""
    size = len(tree.words)
    for top in tree.phrases[:2]:
        yield f"top {top.rule()}", 1, 0, size
        yield f"top {top.label}[{top.head.label}], ends {tree.words[-1].label}", 1, size - 1, size
    finite = sum(word.label in FINITE_TAGS for word in tree.words)
    yield f"finite verbs {finite if finite < MAX_COUNT else 'many'}", 1, 0, size
    for opener, closer in PAIRED_MARKS:
        unclosed: list[Node] = []
        for word in tree.words:
            if word.word == opener:
                unclosed.append(word)
            elif word.word == closer and not unclosed:
                yield f"unopened {closer}", 1, word.start, word.end
            elif word.word == closer and unclosed.pop().parent is not word.parent:
                yield f"{opener} and {closer} in different phrases", 1, word.start, word.end
        for word in unclosed:
            yield f"unclosed {opener}", 1, word.start, word.end


def subject_of(clause: Node) -> Node | None:
    """The noun phrase nearest before the verb; in an inverted clause, the first one."""
    nouns = [child for child in clause.children if child.label == "NP"]
    if clause.label != "S":
        return nouns[0] if nouns else None
    return next((noun for noun in reversed(nouns) if noun.start < clause.head.start), None)


def _antecedent(clause: Node) -> Node | None:
    relative = clause.parent
    if relative and relative.head_child.label == "WHNP" and relative.parent:
        return relative.parent.head_child if relative.parent.label == "NP" else None
    return None


def _conjoined_heads(phrase: Node) -> list[Node]:
    if phrase.label in CLAUSES:  # an inner clause answers for its own verb
        return []
    if phrase.children and phrase.head_child.label == phrase.label:
        return [child.head for child in phrase.children if child.label == phrase.label]
    return [phrase.head]


def _complement(phrase: Node) -> str:
    if phrase.label in NAMED_BY_HEAD:
        return f"{phrase.label}[{phrase.head.marker}]"
    return phrase.label
