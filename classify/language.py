"""Telling when a sentence is not English.

The bundled word model clears nearly all English at once. Only what it doubts goes to py3langid.
"""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from features.inflection import count

MAX_WORDS, MAX_CHARACTERS = 200, 2000  # looked at
MIN_ENGLISH_COUNT = 30  # in the word model, which has seen many foreign words in titles
MIN_ENGLISH_SHARE = 0.6
MIN_ODDS = 40  # of the likeliest language against English
MAX_FOREIGN_SHARE = 0.05  # of the sentences of an English corpus
UNDETERMINED = "und"

# Common in English text too, so they are evidence for neither side.
_SHARED = frozenset(
    "a al da de del den der des di die do du e el en et i la le les o se un van von y".split()  # noqa: SIM905
)
# Nigerian Pidgin is spelt much like informal English, and zxx stands for no language.
_NOT_OTHER = ("en", "pcm", "zxx")
_BEYOND_LATIN = re.compile("[\u0370-\u1dff\u1f00-\u1fff\u2e80-\ufaff\ufb1d-\ufdff\ufe70-\ufeff]")


def other_language(tokens: Sequence[str]) -> str | None:
    """The ISO 639 code of a sentence's language, unless that may be English."""
    words = [token for token in tokens[:MAX_WORDS] if token[0].isalpha()]
    letters = "".join(words)[:MAX_CHARACTERS]
    is_other_script = 2 * len(_BEYOND_LATIN.findall(letters)) > len(letters)
    if not is_other_script and _has_english_words(words, letters.isupper()):
        return None
    ranked = _identifier().rank(" ".join(tokens[:MAX_WORDS])[:MAX_CHARACTERS])
    language, probability = ranked[0]
    if is_other_script:
        return UNDETERMINED if language in _NOT_OTHER else language
    is_sure = language not in _NOT_OTHER and probability > MIN_ODDS * dict(ranked)["en"]
    return language if is_sure else None


def are_english(sentences: Sequence[Sequence[str]]) -> bool:
    return sum(map(bool, map(other_language, sentences))) <= MAX_FOREIGN_SHARE * len(sentences)


def _has_english_words(words: list[str], is_all_capitals: bool) -> bool:
    """Names can be in any language, so a capitalised word is evidence only of English."""
    known = unknown = 0
    for position, word in enumerate(words):
        lower, is_plain = word.lower(), is_all_capitals or word[0].islower()
        if lower not in _SHARED and word.isalpha() and (is_plain or position == 0):
            is_known = count(lower) >= MIN_ENGLISH_COUNT
            known += is_known
            unknown += is_plain and not is_known
    return len(words) < 2 or known >= MIN_ENGLISH_SHARE * (known + unknown)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
