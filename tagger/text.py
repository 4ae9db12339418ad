"""Raw text as sentences."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tagger.languages import HAN, language_of
from tsg.sentences import split_sentences
from tsg.wrapping import runs_on

_LINE = re.compile(r"[^\r\n]*(?:\r\n|[\r\n])|[^\r\n]+")
_ASCII_END_IN_CHINESE = re.compile(f'(?<=[{HAN}])(?:[?!]++|\\.(?!\\.))["”’」』）]*+')
_MAX_BLOCK_LINES = 1000

MAX_SENTENCE_CHARACTERS = 10_000
# Text with no stops, such as a transcript, is cut: at a space, if there is one.
_PIECE = re.compile(
    rf"\S(?:.{{0,{MAX_SENTENCE_CHARACTERS - 2}}}\S)?(?!\S)|\S{{{MAX_SENTENCE_CHARACTERS}}}",
    re.DOTALL,
)


class Sentence(NamedTuple):
    text: str
    language: str
    start: int  # in the whole text


def sentences(text: str | Iterable[str], language: str | None = None) -> Iterator[Sentence]:
    """Split a text, or stream its lines (with their ends). Each sentence has its own language."""
    lines = (match[0] for match in _LINE.finditer(text)) if isinstance(text, str) else text
    origin = 0
    for block in _blocks(lines):
        # Chinese is often typed with ASCII stops, and no space after them.
        plain = _ASCII_END_IN_CHINESE.sub(lambda end: "。" * len(end[0]), block)
        for span in split_sentences(plain):
            for piece in _PIECE.finditer(block, *span):
                if any(map(str.isalnum, sentence := piece[0])):
                    start = origin + piece.start()
                    yield Sentence(sentence, language or language_of(sentence), start)
        origin += len(block)


def _blocks(lines: Iterable[str]) -> Iterator[str]:
    """Join the lines that an editor has wrapped, but not headings or the lines of a list."""
    held: list[str] = []
    for line in lines:
        if held and (len(held) >= _MAX_BLOCK_LINES or not runs_on(held[-1], line)):
            yield "".join(held)
            held = []
        held.append(line)
    if held:
        yield "".join(held)
