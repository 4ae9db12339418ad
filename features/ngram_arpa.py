"""The ARPA text format of back-off n-gram models."""

import math
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from features.ngram_trie import FIRST_WORD, START, UNKNOWN, Level
from tsg.errors import InputError
from tsg.files import StrPath, writing_text

MARKS = ("<unk>", "<s>", "</s>")
LOG_TEN = math.log(10)
NEVER = -99.0  # the format's customary log10 of zero
MISSING_MARK = -100.0  # what kenlm gives <unk> in a model that does not list it

_LOOKS_LIKE_MARK = re.compile(r"\\*<(/?s|unk|UNK)>")
_FIELD = re.compile(r"[^ \t]+")  # other white space can be part of a word


def escape(word: str) -> str:
    """A word as ARPA files spell it: one that looks like a mark gains a backslash."""
    return f"\\{word}" if _LOOKS_LIKE_MARK.fullmatch(word) else word


def write(path: StrPath, words: Sequence[str], levels: Sequence[Level]) -> None:
    for word in words:
        if not re.fullmatch(r"\S+", word, re.ASCII):
            raise InputError(f"the word {word!r} cannot be written in ARPA format")
    spellings = [*MARKS, *map(escape, words)]
    with writing_text(path) as stream:
        stream.write("\\data\\\n")
        stream.writelines(f"ngram {n}={len(level.symbol)}\n" for n, level in enumerate(levels, 1))
        prefixes = [""]
        for length, level in enumerate(levels, 1):
            stream.write(f"\n\\{length}-grams:\n")
            is_longest = length == len(levels)
            longer_prefixes = []
            columns = [column.data for column in level]  # these yield plain Python numbers
            for context, symbol, logprob, backoff in zip(*columns, strict=True):
                ngram = prefixes[context] + spellings[symbol]
                line = f"{max(logprob / LOG_TEN, NEVER):.8g}\t{ngram}"
                if not is_longest:
                    line += f"\t{backoff / LOG_TEN:.8g}"
                    longer_prefixes.append(f"{ngram} ")
                stream.write(f"{line}\n")
            prefixes = longer_prefixes
        stream.write("\n\\end\\\n")


def read(lines: Iterable[str], name: str) -> tuple[list[str], list[Level]]:
    """The words and the levels of the model in an ARPA file's lines."""
    symbols = {mark: symbol for symbol, mark in enumerate(MARKS)} | {"<UNK>": UNKNOWN}
    words: list[str] = []
    levels: list[Level] = []
    keys: list[np.ndarray] = []  # for each level, context and symbol as one sorted number
    for ngrams, weights in _sections(lines, name, symbols, words):
        if not levels:
            unlisted = np.setdiff1d(np.arange(FIRST_WORD), ngrams)
            ngrams = np.vstack([ngrams, unlisted[:, None]])
            weights = np.vstack([weights, np.tile([MISSING_MARK, 0], (len(unlisted), 1))])
        context = np.zeros(len(ngrams), np.int64)
        for shorter, column in zip(keys, ngrams.T, strict=False):
            wanted = context << 32 | column
            context = np.searchsorted(shorter, wanted)
            if (np.append(shorter, -1)[context] != wanted).any():
                raise InputError(f"{name}: a {len(keys) + 1}-gram's context is not listed")
        level_keys, rows = np.unique(context << 32 | ngrams[:, -1], return_index=True)
        keys.append(level_keys)
        levels.append(Level(context[rows], ngrams[rows, -1], *(weights[rows].T * LOG_TEN)))
    if len(levels) < 2:
        raise InputError(f"{name} is not an ARPA model of order 2 or more")
    levels[0].logprob[START] = -np.inf  # lmplz writes 0 here
    return words, levels


def _sections(
    lines: Iterable[str], name: str, symbols: dict[str, int], words: list[str]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each section's rows of symbols and of two log10 weights. Unigrams extend the vocabulary."""
    length = 0
    ngrams, weights = array("i"), array("d")
    for number, line in enumerate(lines, 1):
        fields = _FIELD.findall(line)
        if fields in ([f"\\{length + 1}-grams:"], ["\\end\\"]):
            if length:
                yield np.array(ngrams).reshape(-1, length), np.array(weights).reshape(-1, 2)
            if fields == ["\\end\\"]:
                return
            length += 1
            ngrams, weights = array("i"), array("d")
        elif length and fields:
            try:
                (backoff,) = fields[length + 1 :] or [0]
                if length == 1 and (word := fields[1]) not in symbols:
                    symbols[word] = FIRST_WORD + len(words)
                    words.append(word[1:] if _LOOKS_LIKE_MARK.fullmatch(word) else word)
                ngrams.extend([symbols[fields[i]] for i in range(1, length + 1)])
                weights.extend((float(fields[0]), float(backoff)))
            except (ValueError, LookupError):
                raise InputError(
                    f"{name}, line {number}: not a {length}-gram of listed words"
                ) from None
    raise InputError(f"{name}: the ARPA file is cut short")
