"""Penn-style tokens, with offsets into the original text."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from tsg.abbreviations import is_abbreviation
from tsg.errors import InputError

Span = tuple[int, int]

# Contents of character classes. Letters are whatever is left over, because \w would leave out
# the combining marks of decomposed accents and of Indic scripts.
_SPACE = r"\s\x00-\x1f\x7f\u200b\u200e\u200f\u2060\ufeff"
_EMOJI = r"\u2600-\u27bf\U0001f000-\U0001faff"
_PUNCTUATION = (
    r"!-/:-@\[-^`{-~¡-¥§©«®´¶»¿،؛؟۔।॥\u2010-\u2027\u2030-\u205e\u20a0-\u20bf™"
    r"\u3001-\u3003\u3008-\u3011！（），：；？"
)
_APOSTROPHES = "'’‘´"
_DOUBLE_QUOTES = '"“”„'

_LETTER = f"[^{_SPACE}{_PUNCTUATION}{_EMOJI}]"
_APOSTROPHE = f"[{_APOSTROPHES}]"
_NOT = f"[nN]{_APOSTROPHE}[tT](?!{_LETTER})"
_CLITIC = f"{_APOSTROPHE}(?i:s|m|d|ll|re|ve)(?!-?{_LETTER})"
_LETTERS = f"(?:(?!{_NOT}){_LETTER})++"
_JOINER = rf"[-‐‑./&@+]|(?!{_CLITIC}){_APOSTROPHE}|(?<=\d)[,:](?=\d)|\.[-/]"
_AFTER_SPACE = f"(?<![^{_SPACE}])"
_IN_URL = f"{_SPACE}{_DOUBLE_QUOTES}<>()"

# Every repeat is possessive, bounded or consumes what it scans, so matching takes linear time.
_TOKEN = re.compile(
    rf"""(?=[^{_SPACE}])(?:
      (?i: can(?=not\b) | (?:gon|wan)(?=na\b(?!-)) | got(?=ta\b) )
    | [A-Za-z]++(?=[ ,])                                    # the common case, for speed
    | -[LR][RSC]B-
    | (?i:https?://|ftp://|www\.)[^{_IN_URL}]*[^{_IN_URL}{_APOSTROPHES}.,;:!?\]]
    | </?[A-Za-z]\w{{0,30}}/?>                              # <s>, <unk>
    | {_AFTER_SPACE}[:;]-?(?:-[LR]RB-|[()DP])(?!{_LETTER})  # emoticons
    | {_NOT} | {_CLITIC}
    | {_AFTER_SPACE}{_APOSTROPHE}(?:(?i:em|till?|tis|twas|n{_APOSTROPHE}?)|\d0s)(?!{_LETTER})
    | [A-Z]{{1,3}}\$ | [A-Z](?:\+\+|\#)                     # US$, C++
    | (?:{_AFTER_SPACE}(?:[-+.](?=\d)|[\#@](?!\d)))?
      {_LETTERS}(?:(?:{_JOINER}){_LETTERS})*+
      (?: -(?![^{_SPACE},]) | (?P<period>\.)(?!\.) )?       # pre- and post-war; Dr.
    | (?P<quote>''|[{_DOUBLE_QUOTES}{_APOSTROPHES}])
    | `` | \.++ | -++ | [?!]++ | \*++ | =++
    | [{_EMOJI}][{_EMOJI}\ufe0f\u200d]*+
    | .
    )""",
    re.VERBOSE,
)
_CHUNK = re.compile(f"[^{_SPACE}]+")

_DETACHED_END = re.compile(r"\s[.?!](?:\s+(?:''?|[\"”’)]|-R[RSC]B-)){0,4}\s*+\Z")
_ATTACHED_PUNCTUATION = re.compile(
    rf"""[,;:?!%](?<=\w.)(?!\S) | \$\d
    | [{_DOUBLE_QUOTES}()\[\]](?:\S|(?<=\S.))
    | {_APOSTROPHE}(?<=\w.)(?<!\sn.)(?<!\sN.)(?i:s|m|d|ll|re|ve|t|)(?!\S)""",
    re.VERBOSE,
)
_NEXT_SENTENCE = re.compile(r"[\"”’')\]]{0,4}\s++[\"“‘„'(\[]{0,4}(\w)")
_CLOSERS = f"{_DOUBLE_QUOTES}{_APOSTROPHES})]}}» \t\r\n\xa0\u200b\ufeff"
_OPENERS = f"{_DOUBLE_QUOTES}{_APOSTROPHES}([{{—–-/:"

_WHOLE_TOKENS = {"[": "-LSB-", "]": "-RSB-", "{": "-LCB-", "}": "-RCB-", "‘": "`"}
_CHARACTERS = str.maketrans(
    {"(": "-LRB-", ")": "-RRB-", "‐": "-", "‑": "-", "\xad": ""} | dict.fromkeys(_APOSTROPHES, "'")
)
_NOT_PENN = re.compile(r"[\"“”„’‘´()\[\]{}‐‑\xad]")


def tokenize(text: str) -> list[str]:
    """Split one sentence into tokens in Penn spelling; tokenised text stays as it is.

    >>> tokenize("It isn’t (yet).")
    ['It', 'is', "n't", '-LRB-', 'yet', '-RRB-', '.']
    """
    return token_spans(text)[0]


def token_spans(text: str, tokenized: bool = False) -> tuple[list[str], list[Span]]:
    """Return the tokens and where each stands in `text`, as (start, end).

    With `tokenized`, split at spaces only and respell nothing.
    """
    if tokenized or _looks_tokenized(text):
        spans = [match.span() for match in _CHUNK.finditer(text)]
        tokens = _CHUNK.findall(text)
        return tokens if tokenized else _penn_spelling(tokens), spans

    tokens, spans = [], []
    last_stop = len(text.rstrip(_CLOSERS))
    for match in _TOKEN.finditer(text):
        token = match[0]
        if match.lastgroup:
            start, end = match.span()
            if match.lastgroup == "quote":
                token = _directed_quote(text, start, end)
            elif end == last_stop or _ends_inner_sentence(text, start, end):
                tokens += token[:-1], "."
                spans += (start, end - 1), (end - 1, end)
                continue
        tokens.append(token)
        spans.append(match.span())
    return _penn_spelling(tokens), spans


def _looks_tokenized(text: str) -> bool:
    return bool(_DETACHED_END.search(text[-80:])) and not _ATTACHED_PUNCTUATION.search(text)


def _ends_inner_sentence(text: str, start: int, end: int) -> bool:
    following = _NEXT_SENTENCE.match(text, end)
    return bool(following and following[1].isupper()) and not is_abbreviation(text[start : end - 1])


def _directed_quote(text: str, start: int, end: int) -> str:
    """Tell opening from closing by the neighbours, as languages disagree on the shapes."""
    quote, before, after = text[start:end], text[max(start - 1, 0) : start], text[end : end + 1]
    free_before, free_after = not _CHUNK.match(before), not _CHUNK.match(after)
    if free_before and free_after:
        return quote
    opens = free_before or (before in _OPENERS and (after.isalnum() or after in ("'", "‘")))
    if quote in _APOSTROPHES:
        return "`" if opens else "'"
    return "``" if opens else "''"


def normalize(tokens: Sequence[str]) -> list[str]:
    """Respell tokens, one for one, as grammars and features know them. Idempotent.

    Brackets become -LRB- and its kin, double quotes `` and '', apostrophes straight,
    accents composed and … three periods.
    """
    return _penn_spelling(["..." if token == "…" else token for token in tokens])


def _penn_spelling(tokens: list[str]) -> list[str]:
    joined = " ".join(tokens)
    if not _NOT_PENN.search(joined) and unicodedata.is_normalized("NFC", joined):
        return tokens
    spelt = [token if token.isalpha() and token.isascii() else _respell(token) for token in tokens]
    if any(quote in joined for quote in _DOUBLE_QUOTES):
        _pair_quotes(spelt)
    return spelt


def _respell(token: str) -> str:
    if token not in _WHOLE_TOKENS:
        token = token.translate(_CHARACTERS) or token
        if len(token) < 1000:  # composing takes quadratic time on a pile of accents
            token = unicodedata.normalize("NFC", token)
    return _WHOLE_TOKENS.get(token, token)


def _pair_quotes(tokens: list[str]) -> None:
    opener = ""
    for index, token in enumerate(tokens):
        if token == '"':
            opens = not opener and not _closes_earlier_quote(tokens, index)
        elif token == "“":
            opens = opener != "„"
        elif token in ("``", "„", "''", "”"):
            opens = token in ("``", "„")
        else:
            continue
        opener = token if opens else ""
        tokens[index] = "``" if opens else "''"


def _closes_earlier_quote(tokens: list[str], index: int) -> bool:
    """Whether an unpaired quote ends a quotation that began in an earlier sentence."""
    if index == 0:
        return False
    if index == len(tokens) - 1 or tokens[index + 1] in (",", "."):
        return True
    return tokens[index - 1] in (",", ".", "?", "!") and tokens[index + 1].islower()


def as_tokens(sentence: str | Sequence[str], tokenized: bool = False) -> list[str]:
    """Tokenise a string, or check a list of tokens and return it as given."""
    if isinstance(sentence, str):
        return _CHUNK.findall(sentence) if tokenized else tokenize(sentence)
    try:
        tokens = list(sentence)
        if " ".join(tokens).split() == tokens:
            return tokens
    except TypeError:
        raise InputError(
            f"a sentence must be a string or a list of strings, not {sentence!r:.60}"
        ) from None
    index = next(index for index, token in enumerate(tokens) if token.split() != [token])
    raise InputError(f"token {index + 1}, {tokens[index]!r:.60}, is empty or holds white space")


def require_sentence_list(sentences: Iterable[object]) -> None:
    """Refuse a bare string, which would otherwise be read as one sentence a character."""
    if isinstance(sentences, str | bytes):
        raise InputError("expected a list of sentences, not one string; write [sentence]")
