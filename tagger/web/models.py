"""The tagger and the judge, shared by all requests."""

import re
from collections.abc import Callable, Iterable
from itertools import groupby
from multiprocessing.pool import ThreadPool  # unlike an executor, it does not delay Ctrl-C
from typing import TypeVar

from classify.judging import Judge, Judged
from classify.verdict import Span
from tagger.languages import LANGUAGES
from tagger.profile import Profile
from tagger.tagging import Tagger
from tagger.text import Sentence, sentences
from tsg.errors import InputError

Result = TypeVar("Result")

_TURN = 3000  # characters
_ERROR_KIND = re.compile(r"E:([^,]+)")


def error_kinds(span: Span) -> list[str]:
    """The kinds of error, such as agreement, among the features that count against a span."""
    found = (match[1] for name in span.features if (match := _ERROR_KIND.match(name)))
    return list(dict.fromkeys(found))


class Models:
    """Models keep working memory, so one thread runs them.

    Requests take turns, a few paragraphs at a time, so that a long text holds up no short one.
    """

    def __init__(self, tagger: Tagger, judge: Judge) -> None:
        self._tagger, self._judge = tagger, judge
        self.languages = tagger.model.languages  # that can be profiled
        self._thread = ThreadPool(1)

    def warm_up(self) -> None:
        """Load the kernels and tables that are otherwise loaded on first use."""
        for language in self.languages:
            self.profile("We are ready. 我们准备好了。", language)
        self.judge("We is ready now.")

    def profile(self, text: str, language: str | None = None) -> list[Profile]:
        found = list(sentences(text, language))
        for each in found:
            if each.language not in self.languages:
                name = LANGUAGES[each.language]
                raise InputError(f"this tagger knows no {name}; leave out {each.text[:30]!r}")
        return self._in_turns(self._tagger.profiles, found)

    def judge(self, text: str) -> list[Judged]:
        # The tagger's splitter keeps a pasted heading apart from the sentence after it.
        return self._in_turns(self._judged, sentences(text))

    def _in_turns(
        self, work: Callable[[list[Sentence]], Iterable[Result]], found: Iterable[Sentence]
    ) -> list[Result]:
        turns = [list(turn) for _, turn in groupby(found, lambda each: each.start // _TURN)]
        return [
            result
            for turn in turns
            for result in self._thread.apply(lambda some: list(work(some)), [turn])
        ]

    def _judged(self, found: list[Sentence]) -> Iterable[Judged]:
        return map(_placed, self._judge.with_derivations(each.text for each in found), found)


def _placed(judged: Judged, sentence: Sentence) -> Judged:
    """With offsets into the whole text."""
    verdict, at = judged.verdict, sentence.start
    spans = [span._replace(start=at + span.start, end=at + span.end) for span in verdict.spans]
    return judged._replace(verdict=verdict._replace(start=at, spans=spans))
