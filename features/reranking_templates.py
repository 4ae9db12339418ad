"""The templates of Charniak and Johnson (2005). docs/reranking.md has an example of each."""

from collections.abc import Iterator
from itertools import pairwise

from features.events import Event
from features.headed_tree import CONJUNCTIONS, EDGE, HeadedTree, Node, pair_span

LENGTH_BINS = ("0", "1", "2", "3-4", "3-4", "5+")
MAX_LENGTH_DIFFERENCE = 5
PARALLEL_DEPTHS = range(1, 5)
RIGHT_BRANCH_UNIT = 0.1  # keeps these two large counts near the size of the others


def rule(tree: HeadedTree) -> Iterator[Event]:
    for phrase in tree.phrases:
        yield f"Rule {phrase.rule()}", 1, phrase.start, phrase.end


def word_ancestors(tree: HeadedTree) -> Iterator[Event]:
    for word in tree.words:
        name = f"Word {word.word} {word.label}"
        yield name, 1, word.start, word.end
        yield f"{name} {word.parent_label}", 1, word.start, word.end


def word_edges(tree: HeadedTree) -> Iterator[Event]:
    """A phrase's label and length, with up to two of the words on either side of its edges."""
    padded = [EDGE, *(word.word for word in tree.words), EDGE]
    for phrase in tree.phrases[1:]:
        start, end = phrase.start, phrase.end
        before, first, last, after = padded[start], padded[start + 1], padded[end], padded[end + 1]
        name = f"WordEdges {phrase.label} {_binned(end - start)}"
        left, right = max(start - 1, 0), min(end + 1, len(tree.words))
        yield from (
            (name, 1, start, end),
            (f"{name} before={before}", 1, left, start + 1),
            (f"{name} first={first}", 1, start, start + 1),
            (f"{name} last={last}", 1, end - 1, end),
            (f"{name} after={after}", 1, end - 1, right),
            (f"{name} before={before} first={first}", 1, left, start + 1),
            (f"{name} last={last} after={after}", 1, end - 1, right),
            (f"{name} first={first} last={last}", 1, start, end),
            (f"{name} before={before} after={after}", 1, left, right),
        )


def conjunct_lengths(tree: HeadedTree) -> Iterator[Event]:
    for left, right, is_last in _conjunct_pairs(tree):
        difference = (right.end - right.start) - (left.end - left.start)
        bounded = max(-MAX_LENGTH_DIFFERENCE, min(difference, MAX_LENGTH_DIFFERENCE))
        yield f"CoLenPar {bounded:+d}{' last' if is_last else ''}", 1, left.start, right.end


def child_ngrams(tree: HeadedTree) -> Iterator[Event]:
    """Two and three adjacent children; `*` marks the head."""
    for phrase in tree.phrases:
        names = [child.label + "*" * (child is phrase.head_child) for child in phrase.children]
        yield from _child_runs("NGram", phrase, names, 2)
        yield from _child_runs("NGram", phrase, names, 3)


def annotated_rules(tree: HeadedTree) -> Iterator[Event]:
    """A rule with its parent, and with its head word."""
    for phrase in tree.phrases:
        text, start, end = phrase.rule(), phrase.start, phrase.end
        yield f"ParentRule {phrase.parent_label} > {text}", 1, start, end
        yield f"HeadRule {text} head={phrase.head.word}", 1, start, end


def lexical_child_ngrams(tree: HeadedTree) -> Iterator[Event]:
    """Two adjacent children, with the function words that head them."""
    for phrase in tree.phrases:
        names = [f"{child.label}[{child.head.marker}]" for child in phrase.children]
        yield from _child_runs("HeadNGram", phrase, names, 2)


def conjunct_shapes(tree: HeadedTree) -> Iterator[Event]:
    """Whether adjacent conjuncts have the same labels down to each depth that either reaches."""
    for left, right, _ in _conjunct_pairs(tree):
        lefts, rights, same = [left], [right], left.label == right.label
        for depth in PARALLEL_DEPTHS:
            yield f"CoPar depth {depth} {'same' if same else 'different'}", 1, left.start, right.end
            same = same and [node.rule() for node in lefts] == [node.rule() for node in rights]
            lefts = [child for node in lefts for child in node.children]
            rights = [child for node in rights for child in node.children]
            if not lefts and not rights:
                break


def right_branch(tree: HeadedTree) -> Iterator[Event]:
    """How many nodes lie on the path from the root to the last word, and how many off it."""
    words = [word for word in tree.words if word.label not in tree.punctuation]
    node, on_path = words[-1] if words else None, 0
    while node:
        node, on_path = node.parent, on_path + 1
    off_path = len(tree.phrases) + len(words) - on_path
    yield "RightBranch on", on_path * RIGHT_BRANCH_UNIT, 0, len(tree.words)
    yield "RightBranch off", off_path * RIGHT_BRANCH_UNIT, 0, len(tree.words)


def heaviness(tree: HeadedTree) -> Iterator[Event]:
    """A phrase's length, its distance from the sentence's end, and the marks at its own end."""
    marks = [word.word if word.label in tree.punctuation else EDGE for word in tree.words] + [EDGE]
    for phrase in tree.phrases[1:]:
        start, end = phrase.start, phrase.end
        place = f"{_binned(end - start)} rest={_binned(len(tree.words) - end)}"
        yield (
            f"Heavy {phrase.label} {place} last={marks[end - 1]} after={marks[end]}",
            1,
            start,
            end,
        )


def neighbours(tree: HeadedTree) -> Iterator[Event]:
    """A phrase's label and length, with the tags of one or two words before it and one after."""
    tags = [EDGE, EDGE, *(word.label for word in tree.words), EDGE]
    for phrase in tree.phrases[1:]:
        start, end = phrase.start, phrase.end
        rest = f"{tags[start + 1]} [{phrase.label} {_binned(end - start)}] {tags[end + 2]}"
        yield f"Neighbours {rest}", 1, start, end
        yield f"Neighbours {tags[start]} {rest}", 1, start, end


def dependencies(tree: HeadedTree) -> Iterator[Event]:
    """Each word with the word it depends on, and as tags with that word's governor too."""
    governors: dict[Node, Node] = {}
    for phrase in tree.phrases:
        head, content = phrase.head, phrase.content
        for child in phrase.children:
            if child is not phrase.head_child:
                word = child.head
                governors[word] = head
                span = pair_span(word, head)
                yield f"Heads {word.label} < {head.label}", 1, *span
                yield f"Heads {_tagged(word)} < {_tagged(head)}", 1, *span
                if head in governors:
                    yield f"Heads {word.label} < {head.label} < {governors[head].label}", 1, *span
            if child is not phrase.content_child:
                name = f"ContentHeads {_tagged(child.content)} < {_tagged(content)}"
                yield name, 1, *pair_span(child.content, content)


def head_pairs(tree: HeadedTree) -> Iterator[Event]:
    """The tags of a phrase's functional head and of its lexical head."""
    for phrase in tree.phrases[1:]:
        name = f"LexFunHeads {phrase.head.label} {phrase.content.label}"
        yield name, 1, *pair_span(phrase.content, phrase.head)


def word_projections(tree: HeadedTree) -> Iterator[Event]:
    """A word with the highest phrase that it is the lexical head of, and that phrase's parent."""
    for phrase in tree.phrases:
        for child in phrase.children:
            word = child.content
            is_highest = child is not phrase.content_child or phrase.parent is None
            if is_highest and word.label not in tree.punctuation:
                yield f"WProj {word.word} {child.label} {phrase.label}", 1, word.start, word.end


def head_trees(tree: HeadedTree) -> Iterator[Event]:
    """All the phrases that a word heads, each with the children next to its head child."""
    for word in tree.words:
        yield from _head_tree("HeadTree", word, "head_child", word.label)
        yield from _head_tree("ContentTree", word, "content_child", word.label, _leaf(word))


def ngram_trees(tree: HeadedTree) -> Iterator[Event]:
    """The smallest subtree that joins two adjacent words, with and without them."""
    for phrase in tree.phrases:
        for left, right in pairwise(phrase.children):
            first, second = tree.words[left.end - 1], tree.words[right.start]
            left_open, left_close = _path(first, phrase)
            right_open, right_close = _path(second, phrase)
            opening = f"NGramTree ({phrase.label} {left_open}"
            middle, closing = f"{left_close} {right_open}", f"{right_close})"
            for one, other in (first.label, second.label), (_leaf(first), _leaf(second)):
                yield f"{opening}{one}{middle}{other}{closing}", 1, first.start, second.end


LOCAL = (rule, word_ancestors, word_edges, conjunct_lengths, child_ngrams)
NON_LOCAL = (
    annotated_rules,
    lexical_child_ngrams,
    conjunct_shapes,
    right_branch,
    heaviness,
    neighbours,
    dependencies,
    head_pairs,
    word_projections,
    head_trees,
    ngram_trees,
)


def _binned(length: int) -> str:
    return LENGTH_BINS[length] if length < len(LENGTH_BINS) else LENGTH_BINS[-1]


def _tagged(word: Node) -> str:
    return f"{word.label}/{word.word}"


def _leaf(word: Node) -> str:
    return f"({word.label} {word.word})"


def _child_runs(template: str, phrase: Node, names: list[str], size: int) -> Iterator[Event]:
    padded = [EDGE, *names, EDGE]
    starts = [phrase.start, *(child.start for child in phrase.children), phrase.end, phrase.end]
    for first in range(len(padded) - size + 1):
        run = " ".join(padded[first : first + size])
        yield f"{template} {phrase.label}: {run}", 1, starts[first], starts[first + size]


def _conjunct_pairs(tree: HeadedTree) -> Iterator[tuple[Node, Node, bool]]:
    """Adjacent conjuncts, and whether the second is the last."""
    for phrase in tree.phrases:
        if len(phrase.children) > 2 and phrase.is_coordination:
            others = CONJUNCTIONS | tree.punctuation
            conjuncts = [child for child in phrase.children if child.label not in others]
            for left, right in pairwise(conjuncts):
                yield left, right, right is conjuncts[-1]


def _head_tree(template: str, word: Node, link: str, *leaves: str) -> Iterator[Event]:
    """The projections of a word along `link`, once with each spelling of the word."""
    node, opening, closing = word, "", ""
    while node.parent and getattr(node.parent, link) is node:
        sisters = node.parent.children
        position = sisters.index(node)
        left = f"{sisters[position - 1].label} " if position else ""
        right = f" {sisters[position + 1].label}" if position + 1 < len(sisters) else ""
        node = node.parent
        opening, closing = f"({node.label} {left}{opening}", f"{closing}{right})"
    if node is not word:
        for leaf in leaves:
            yield f"{template} {opening}{leaf}{closing}", 1, word.start, word.end


def _path(word: Node, top: Node) -> tuple[str, str]:
    """The opening and the closing brackets of the phrases between a word and `top`."""
    opening = closing = ""
    node = word.parent
    while node and node is not top:
        opening, closing, node = f"({node.label} {opening}", f"{closing})", node.parent
    return opening, closing
