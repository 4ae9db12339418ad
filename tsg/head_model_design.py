"""The head model's four decisions: at which steps each is made, and what it is conditioned on.

The contexts and constants were chosen for the likelihood of held-out trees against model size.
Every context of a dependent's word but the first has the head's tag, so that averaging over a
stage does not blur agreement.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tsg.backoff import Design
from tsg.head_model_steps import (
    CLASS,
    GOVERNOR_TAG,
    GRANDPARENT,
    HEAD,
    HEAD_CHILD,
    LABEL,
    LEFT,
    LEFTMOST,
    NEIGHBOUR_TAG,
    NEIGHBOUR_WORD,
    NEW_LABEL,
    NEW_TAG,
    NEW_WORD,
    NOTHING,
    PARENT,
    PREVIOUS,
    RIGHT,
    SECOND_PREVIOUS,
    SIBLING,
    SIDE,
    TAG,
    WORD,
)


class Decision(NamedTuple):
    is_made: Callable[[np.ndarray], np.ndarray]  # which of some steps make it
    design: Design


_MARKOV = (SIDE, LABEL, HEAD_CHILD, PREVIOUS)
_RELATION = (NEW_LABEL, SIDE, LABEL, TAG)
_TAGGED_RELATION = (NEW_TAG, *_RELATION)

DECISIONS = {
    "head child": Decision(
        lambda steps: steps[:, SIDE] == HEAD,
        Design(
            NEW_LABEL,
            baseline=(LABEL, TAG),
            stages=[
                [(LABEL,)],
                [(LABEL, TAG)],
                [(LABEL, TAG, PARENT, GRANDPARENT, SIBLING), (LABEL, TAG, PARENT, CLASS)],
            ],
            discount=0.7,
            novelty=0.0,
        ),
    ),
    "dependent": Decision(
        lambda steps: (steps[:, SIDE] == LEFT) | (steps[:, SIDE] == RIGHT),
        Design(
            NEW_LABEL,
            baseline=(SIDE, LABEL),
            stages=[
                [(SIDE, LABEL)],
                [(SIDE, LABEL, PREVIOUS)],
                [(*_MARKOV, TAG), (*_MARKOV, PARENT, LEFTMOST)],
                [
                    (*_MARKOV, TAG, PARENT, LEFTMOST, SECOND_PREVIOUS, SIBLING),
                    (*_MARKOV, TAG, CLASS),
                    (*_MARKOV, SECOND_PREVIOUS, NEIGHBOUR_TAG),
                ],
                [(*_MARKOV, TAG, PARENT, WORD)],
            ],
            discount=0.9,
            novelty=1.5,
        ),
    ),
    "tag": Decision(
        # A dependent that is a single word has its tag as its label already.
        lambda steps: (steps[:, NEW_TAG] != NOTHING) & (steps[:, NEW_TAG] != steps[:, NEW_LABEL]),
        Design(
            NEW_TAG,
            baseline=(NEW_LABEL,),
            stages=[
                [(NEW_LABEL,)],
                [_RELATION],
                [(*_RELATION, PREVIOUS, NEIGHBOUR_TAG), (*_RELATION, CLASS)],
                [(*_RELATION, CLASS, GOVERNOR_TAG), (*_RELATION, PREVIOUS, WORD)],
            ],
            discount=0.9,
            novelty=1.5,
        ),
    ),
    "word": Decision(
        lambda steps: steps[:, NEW_TAG] != NOTHING,
        Design(
            NEW_WORD,
            baseline=(NEW_TAG,),
            stages=[
                [(NEW_TAG,)],
                [_TAGGED_RELATION],
                [(*_TAGGED_RELATION, PREVIOUS, PARENT, SIBLING), (*_TAGGED_RELATION, CLASS)],
                [(*_TAGGED_RELATION, WORD), (NEW_TAG, SIDE, TAG, NEIGHBOUR_WORD)],
            ],
            discount=0.9,
            novelty=0.0,
        ),
    ),
}
