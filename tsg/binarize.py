"""Breaking flat rules into pairs, so that a grammar can parse rules it has never seen whole."""

from tsg.heads import HeadRules
from tsg.tree import Tree


def binarize(tree: Tree, head_rules: HeadRules) -> Tree:
    """Attach each head's sisters to it one at a time, right ones first, under nodes such as @NP."""
    if tree.is_preterminal:
        return tree
    children = [binarize(child, head_rules) for child in tree.children if isinstance(child, Tree)]
    if len(children) <= 2:
        return Tree(tree.label, tuple(children))
    head = head_rules.head_index(tree.label, tuple(child.label for child in children))
    node, partial = children[head], f"@{tree.label}"
    for right in children[head + 1 :]:
        node = Tree(partial, (node, right))
    for left in reversed(children[:head]):
        node = Tree(partial, (left, node))
    return Tree(tree.label, node.children)
