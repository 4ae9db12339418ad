"""Words as the index knows them. FTS5 sees only what this module spells, never a user's text.

Each Chinese character is a word, and a run of them is a phrase, so that a word of any length is
found without a dictionary.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from tagger.languages import HAN
from tsg.errors import InputError

Phrase = tuple[str, ...]
Span = tuple[int, int]

MAX_QUERY_CHARACTERS = 500
GAP = "¦"  # a word that no phrase runs over unless it has punctuation there too
TOKENIZER = "ascii tokenchars ''''"  # splits at our spaces, and nowhere else

_LETTER = f"[^\\W_{HAN}]"
# The "won" of "won't" is no word, but the "teacher" of "teacher's" is one.
_WORD = re.compile(
    f"(?P<han>[{HAN}])|{_LETTER}(?:{_LETTER}|[\u0300-\u036f\xad])*+(?:(?<=[nN])['’][tT]\\b)?"
)
_TERM = re.compile(r'["“”「]([^"“”「」]*)["“”」]|([^\s"“”「」,，、;；]+)')


def indexed(text: str) -> str:
    """What FTS5 is given for a sentence."""
    return " ".join(word for word, _ in _words(text))


def phrases(query: str) -> list[Phrase]:
    """What a user typed: words apart, or together where they are in double quotes.

    >>> phrases('Café "as well" 学校')
    [('cafe',), ('as', 'well'), ('学', '校')]
    """
    if len(query) > MAX_QUERY_CHARACTERS:
        raise InputError(f"the words to find are over {MAX_QUERY_CHARACTERS} characters long")
    terms = (tuple(indexed(quoted or bare).split()) for quoted, bare in _TERM.findall(query))
    found = list(dict.fromkeys(filter(None, terms)))
    if query.strip() and not found:
        raise InputError(f"{query!r:.40} has no word to find; punctuation is not indexed")
    return found


def expression(wanted: Iterable[Phrase]) -> str:
    """An FTS5 query. No word holds a double quote, so none can end its string."""
    return " AND ".join(f'"{" ".join(phrase)}"' for phrase in wanted)


def occurrences(wanted: Sequence[Phrase], text: str) -> list[Span]:
    """Where the phrases stand in a sentence."""
    if not wanted:
        return []
    found = list(_words(text))
    words = tuple(word for word, _ in found)
    return sorted(
        (found[first][1][0], found[first + len(phrase) - 1][1][1])
        for phrase in wanted
        for first, word in enumerate(words)
        if word == phrase[0] and words[first : first + len(phrase)] == phrase
    )


def _words(text: str) -> Iterator[tuple[str, Span]]:
    last = None
    for match in _WORD.finditer(text):
        if match["han"] and last and last["han"] and text[last.end() : match.start()].strip():
            yield GAP, (last.end(), match.start())
        if word := _folded(match[0]):
            yield word, match.span()
        last = match


@lru_cache(1 << 16)
def _folded(word: str) -> str:
    """Without case, accents, ligatures or full-width forms."""
    plain = unicodedata.normalize("NFKD", word).casefold().replace("’", "'")
    return "".join(char for char in plain if char.isalnum() or char == "'")
