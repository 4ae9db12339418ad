"""Writing back-off n-gram models in the ARPA text format, which kenlm reads."""

import math
import re
from collections.abc import Sequence

from features.ngram_trie import Level
from tsg.errors import InputError
from tsg.files import StrPath, writing_text

MARKS = ("<unk>", "<s>", "</s>")
LOG_TEN = math.log(10)
NEVER = -99.0  # the format's customary log10 of zero

_LOOKS_LIKE_MARK = re.compile(r"\\*<(/?s|unk|UNK)>")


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
