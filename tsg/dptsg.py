"""dptsg's grammar format: `PROB FRAGMENT` lines, with words as `_word_` and sites bare."""

import math
import re
from collections.abc import Iterator

import numpy as np

from tsg.errors import InputError
from tsg.files import StrPath, read_lines, writing_text
from tsg.forest import Leaf
from tsg.fragment_set import FragmentSet
from tsg.lexicon import Lexicon
from tsg.substitution import ROOT, SubstitutionGrammar

WORD_FORM = "_{}_"

_PIECE = re.compile(r"\(\s*[^\s()]*|\)|[^\s()]+")


def write_dptsg(grammar: SubstitutionGrammar, path: StrPath) -> None:
    with writing_text(path) as stream:
        for probability, fragment in grammar.ranked(WORD_FORM):
            stream.write(f"{probability:.12g} {fragment}\n")


def read_dptsg(path: StrPath) -> SubstitutionGrammar:
    """Take the probabilities as given: nothing is smoothed or renormalised."""
    labels = {ROOT: 0}
    leaves: dict[Leaf, int] = {}
    symbols: list[int] = []
    arities: list[int] = []
    logprobs, bounds = [], [0]
    for number, line in enumerate(_lines(path), 1):
        if not line.strip():
            continue
        try:
            weight, text = line.split(maxsplit=1)
            if not 0 <= float(weight) <= 1:
                raise ValueError
            spelling = _spell(text, labels, leaves)
        except (ValueError, IndexError):
            raise InputError(
                f"{path} is not a grammar: tsg.sample did not write it, and line {number} is not "
                "a probability and a fragment, such as 0.5 (NP DT (NN _cat_))"
            ) from None
        if float(weight):
            symbols += spelling[0]
            arities += spelling[1]
            logprobs.append(math.log(float(weight)))
            bounds.append(len(symbols))
    numbered = np.array(symbols, np.int32)
    numbered[numbered < 0] = len(labels) + ~numbered[numbered < 0]
    fragments = FragmentSet(
        numbered, np.array(arities, np.int32), np.array(logprobs), np.array(bounds)
    )
    if labels[ROOT] not in fragments.roots:
        raise InputError(f"{path} is not a grammar: it has no fragment with the root {ROOT}")
    return SubstitutionGrammar(list(labels), Lexicon(list(leaves), np.ones(len(leaves))), fragments)


def _lines(path: StrPath) -> Iterator[str]:
    try:
        yield from read_lines(path)
    except InputError as error:
        reason = str(error).partition(";")[0]  # --encoding does not apply to grammars
        raise InputError(f"{path} is not a grammar that can be read ({reason})") from None


def _spell(text: str, labels: dict[str, int], leaves: dict[Leaf, int]) -> tuple[list[int], ...]:
    """A fragment's symbols, with a leaf as `~number`, and their arities."""
    symbols: list[int] = []
    arities: list[int] = []
    open_nodes: list[tuple[int, str]] = []
    for piece in _PIECE.findall(text):
        if piece == ")":
            open_nodes.pop()
            continue
        if symbols or piece[0] != "(":
            arities[open_nodes[-1][0]] += 1
        if piece[0] == "(":
            (label,) = piece[1:].split()
            open_nodes.append((len(symbols), label))
            symbols.append(labels.setdefault(label, len(labels)))
        elif len(piece) > 2 and piece[0] == piece[-1] == "_":
            symbols.append(~leaves.setdefault((piece[1:-1], open_nodes[-1][1]), len(leaves)))
        else:
            symbols.append(labels.setdefault(piece, len(labels)))
        arities.append(0)
    if open_nodes or not arities[0]:
        raise ValueError
    return symbols, arities
