"""Turning the leaves of published treebanks back into the words of ordinary text."""

import html
import re

from tsg.tokens import normalize

TagAndWord = tuple[str, str]

_MARKED_UP_BRACKETS = {
    **dict.fromkeys(("-LRB-", "<paren>"), ("-LRB-", "(")),
    **dict.fromkeys(("-RRB-", "</paren>"), ("-RRB-", ")")),
    "<bracket>": ("-LRB-", "["),
    "<$$bracket>": ("-RRB-", "]"),
    "<curly>": ("-LRB-", "{"),
    "<$$curly>": ("-RRB-", "}"),
}
_PENN_TAGS = {"-LSB-": "-LRB-", "-RSB-": "-RRB-", "-LCB-": "-LRB-", "-RCB-": "-RRB-"}
_PENN_TAGS |= {"PRO$": "PRP$", "'": '"'}
_ESCAPES = {"RSQUO": "'", "XTILDE": "~", "<bracket>": "[", "<$$bracket>": "]", "$$": "/"}
_ESCAPES |= {"\\/": "/", "\\*": "*"}
_ESCAPE = re.compile("|".join(map(re.escape, _ESCAPES)) + r"|&#?\w{2,8};")

# MASC lost many non-ASCII characters to "?"; the tag tells what they were. Bullets are left out.
_LOST_BY_TAG = {"POS": "'", "HYPH": "–", ":": "--", '"': '"', "LS": "", "SYM": "", "NFP": ""}
_LOST_APOSTROPHE = re.compile(r"(?i)(?<=[a-z])\?(?=[a-z])|^\?(?=(?:s|m|d|ll|re|ve)$)|(?<=in)\?$")

_DOUBLE_QUOTES = ('"', "“", "”", "„")
_QUOTE_TAGS = ('"', "``", "''")
_PARTICLE_TAGS = ("RP", "RPX")


def marked_up_bracket(word: str) -> TagAndWord | None:
    """The real bracket that a CODE leaf stands for, if it is one."""
    return _MARKED_UP_BRACKETS.get(word)


def repair_penn(tag: str, word: str) -> TagAndWord:
    """Undo the escapes of a Penn-style corpus. An empty word means that the leaf should go."""
    tag = _PENN_TAGS.get(tag, tag)
    word = _ESCAPE.sub(lambda match: _ESCAPES.get(match[0]) or html.unescape(match[0]), word)
    if not word.strip("?"):
        word = _LOST_BY_TAG.get(tag, word)
    elif "?" in word and "/" not in word and any(map(str.isalnum, word)):
        word = _LOST_APOSTROPHE.sub("'", word).replace("?", "")
    elif tag == "``":
        word = {"'": "`", '"': "``"}.get(word, word)
    return tag, word


def repair_historical(word: str, has_lemma: bool) -> str:
    """Strip a leaf in the style of IcePaHC to its word, or to nothing if it is an empty element."""
    if word == "0" or word.startswith("*"):
        return ""
    if has_lemma:
        # A hyphenated word has a hyphenated lemma, so the middle hyphen divides them.
        parts = word.split("-")
        word = "-".join(parts[: len(parts) // 2]) or word
    return re.sub(r"</?dash/?>", "-", word)


def spell(word: str) -> str:
    """Penn spelling, but for double quotes, whose direction depends on the sentence."""
    return word if word in _DOUBLE_QUOTES else normalize([word])[0]


def depends_on_sentence(tag: str, word: str) -> bool:
    """Whether the functions below, which see a whole sentence, may change this leaf."""
    return word in _DOUBLE_QUOTES or tag == '"' or (tag, word) == (",", "?") or _is_split(word)


def direct_quotes(leaves: list[TagAndWord]) -> list[TagAndWord]:
    """Give the words and tags of quotation marks their direction."""
    words = normalize([word for _, word in leaves])
    mended = []
    single_is_open = False
    for (tag, written), word, following in zip(leaves, words, [*words[1:], "''"], strict=True):
        if tag == '"' and word in ("'", "`"):
            single_is_open = word == "`" or not (single_is_open or following in ("''", ".", ","))
            tag, word = ("``", "`") if single_is_open else ("''", "'")
        elif tag == '"' or (tag in _QUOTE_TAGS and written in _DOUBLE_QUOTES):
            tag = "``" if word == "``" else "''"
        mended.append((tag, word))
    return mended


def restore_dashes(leaves: list[TagAndWord]) -> list[TagAndWord]:
    """MASC's (, ?) is a question mark before a closing quote or bracket, else a lost dash."""
    restored = []
    for leaf, (following, _) in zip(leaves, [*leaves[1:], ("''", "")], strict=True):
        if leaf == (",", "?"):
            leaf = (".", "?") if following in ("''", "-RRB-") else (":", "--")
        restored.append(leaf)
    return restored


def _is_split(word: str) -> bool:
    """Whether this is part of a word, which historical corpora mark with $ at the cut."""
    return len(word) > 1 and "$" in (word[0], word[-1])


def join_split_words(leaves: list[TagAndWord]) -> list[TagAndWord]:
    """Put each split word together on the leaf of its main part, and empty the other leaves."""
    joined: list[TagAndWord] = []
    host = None
    for tag, word in leaves:
        part = word.strip("$") if _is_split(word) else word
        if host is None or not (_is_split(word) and word.startswith("$")):
            host = len(joined)
            joined.append((tag, part))
            continue
        host_tag, start = joined[host]
        if host_tag in _PARTICLE_TAGS:
            joined[host] = (host_tag, "")
            host = len(joined)
            joined.append((tag, start + part))
        else:
            joined[host] = (host_tag, start + part)
            joined.append((tag, ""))
    return joined
