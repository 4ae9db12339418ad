"""Cheap feature sets that read the Viterbi derivation: its fragments and its tree in context."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from features import tree_grammar
from features.events import Event, Events
from features.headed_tree import (
    HeadedTree,
    Template,
    add_heads_to_batch,
    apply_templates,
    pair_span,
)

if TYPE_CHECKING:
    from features.analysis import Batch
    from tsg.derivation import Derivation


def fragment_sites(batch: Batch) -> Events:
    return Events.from_lists(map(_fragment_sites, batch.beam_derivations))


def _fragment_sites(derivation: Derivation) -> Iterator[Event]:
    """Each fragment with the root of the fragment above it, and which site of that it fills."""
    uses = derivation.uses
    filled = [0] * len(uses)
    for use in uses[1:]:
        filled[use.parent] += 1
        site = f"site {filled[use.parent]} of {uses[use.parent].root}"
        yield f"{use.fragment} at {site}", 1, use.start, use.end


def _rules_with_parents(tree: HeadedTree) -> Iterator[Event]:
    for phrase in tree.phrases[1:]:
        yield f"{phrase.parent_label} > {phrase.rule()}", 1, phrase.start, phrase.end


def _words_in_place(tree: HeadedTree) -> Iterator[Event]:
    for word in tree.words:
        yield f"{word.parent_label} > {word.label}/{word.word}", 1, word.start, word.end


def _dependencies(tree: HeadedTree) -> Iterator[Event]:
    """Head and dependent in their order, by tag and again by function word; `*` is the head."""
    for phrase in tree.phrases:
        head = phrase.head
        for child in phrase.children:
            word = child.head
            if word is head:
                continue
            start, end = pair_span(word, head)
            spellings = [(word.label, head.label)]
            if word.marker != word.label or head.marker != head.label:
                spellings.append((word.marker, head.marker))
            for dependent, governor in spellings:
                if word.start < head.start:
                    yield f"{phrase.label}: {child.label}[{dependent}] {governor}*", 1, start, end
                else:
                    yield f"{phrase.label}: {governor}* {child.label}[{dependent}]", 1, start, end


def _viterbi_trees(batch: Batch) -> list[HeadedTree | None]:
    return add_heads_to_batch(batch, (derivation.tree for derivation in batch.beam_derivations))


def _counter(*templates: Template) -> Callable[[Batch], Events]:
    return lambda batch: apply_templates(batch.shared(_viterbi_trees), *templates)


rules_with_parents = _counter(_rules_with_parents)
words_in_place = _counter(_words_in_place)
dependencies = _counter(_dependencies)
agreement = _counter(tree_grammar.subjects, tree_grammar.verb_forms, tree_grammar.determiners)
frames = _counter(tree_grammar.frames)
clause_shape = _counter(tree_grammar.clauses, tree_grammar.sentence_shape)
