"""The reranking features of Charniak and Johnson (2005), split as by Huang (2008)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from features import reranking_templates as templates
from features.events import Events
from features.headed_tree import HeadedTree, add_heads_to_batch, apply_templates

if TYPE_CHECKING:
    from features.analysis import Batch


def local(batch: Batch) -> Events:
    return apply_templates(batch.shared(_chosen_trees), *templates.LOCAL)


def non_local(batch: Batch) -> Events:
    return apply_templates(batch.shared(_chosen_trees), *templates.NON_LOCAL)


def _chosen_trees(batch: Batch) -> list[HeadedTree | None]:
    return add_heads_to_batch(batch, (choice.tree for choice in batch.reranked))
