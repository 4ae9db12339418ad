"""Judging raw text with a saved classifier."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from classify.blame import Culprit, Scored
from classify.calibration import probabilities
from classify.classifier import Classifier
from classify.language import other_language
from classify.verdict import Span, Verdict
from features.analysis import Batch
from features.extractor import BATCH_SENTENCES, chunks
from features.registry import Needs, needs_of
from tsg.collector import collector_paused
from tsg.derivation import Derivation
from tsg.errors import InputError
from tsg.files import StrPath, bundled
from tsg.limits import DEFAULT_MAX_LENGTH
from tsg.parallel import batched, map_tasks
from tsg.sentences import split_sentences
from tsg.tokens import require_sentence_list, token_spans

BUNDLED_NAME = "english.classifier"
WEIGHT_DIGITS = 3

_LETTER = re.compile(r"[^\W\d_]")


class Judged(NamedTuple):
    verdict: Verdict
    derivation: Derivation | None = None  # if the status is "ok", and the model's features parse

    def to_record(self) -> dict[str, Any]:
        parse = self.derivation and self.derivation.to_record()
        return self.verdict.to_record() | {"derivation": parse}


class _Sentence(NamedTuple):
    text: str
    start: int
    tokens: list[str]
    offsets: list[tuple[int, int]]


class Judge:
    """Says how likely sentences are to be grammatical, and what counts against them.

    `model` is a classifier, a file or folder that `classify.run` saved, or None for the bundled
    one. It parses as it did in training, unless it is read from a file with `beam` set. With
    `any_language`, or a model of another language, no sentence is set aside as not English.
    """

    def __init__(
        self,
        model: Classifier | StrPath | None = None,
        *,
        tokenized: bool = False,
        beam: bool = False,
        any_language: bool = False,
    ) -> None:
        if not isinstance(model, Classifier):
            model = Classifier.load(model or bundled(BUNDLED_NAME), beam=beam or None)
        self.classifier = model
        self._tokenized = tokenized
        self._wants_english = model.settings["english"] and not any_language
        self._needs = needs_of(model.extractor.sets)

    @property
    def measure(self) -> str:
        """Which field of a verdict this model fills: probability, rating or label."""
        labels = self.classifier.labels
        return "rating" if labels.are_ratings else "probability" if labels.are_binary else "label"

    def sentence(self, text: str) -> Verdict:
        """Judge a text as one sentence."""
        return next(self.sentences([text]))

    def sentences(self, texts: Iterable[str]) -> Iterator[Verdict]:
        """Stream a verdict for each text, in order, on the cores of `tsg.workers`."""
        return (verdict for (verdict,) in self.texts(texts, split=False))

    def texts(self, texts: Iterable[str], *, split: bool = True) -> Iterator[list[Verdict]]:
        """Stream the verdicts on each text's sentences. One with none has an `empty` verdict."""
        require_sentence_list(texts)
        for batch in map_tasks(_judge_chunk, (self, split), chunks(map(_checked, texts))):
            yield from batch

    @collector_paused()
    def with_derivations(self, texts: Iterable[str]) -> list[Judged]:
        """Judge each text as one sentence, in this process, and keep the parse that was scored."""
        require_sentence_list(texts)
        return list(self._judged([(_checked(text), 0) for text in texts]))

    def _split(self, text: str, split: bool) -> list[tuple[int, int]]:
        if not split:
            return [(0, len(text))]
        if self._tokenized:
            return [line.span() for line in re.finditer(r"\S[^\r\n]*", text)] or [(0, len(text))]
        return split_sentences(text) or [(0, len(text))]

    def _judged(self, places: list[tuple[str, int]]) -> Iterator[Judged]:
        """`places` has each sentence's text, and where that starts."""
        for some in batched(places, BATCH_SENTENCES):
            sentences = [
                _Sentence(text, start, *token_spans(text, self._tokenized)) for text, start in some
            ]
            screened = list(map(self._screen, sentences))
            fit = [each for each, found in zip(sentences, screened, strict=True) if not found]
            scored = self._score(fit)
            yield from [Judged(found) if found else next(scored) for found in screened]

    def _screen(self, sentence: _Sentence) -> Verdict | None:
        """The verdict on a sentence that is not worth scoring."""
        place = sentence.text, sentence.start
        if not sentence.tokens:
            return Verdict("empty", *place)
        if not _LETTER.search(sentence.text):
            return Verdict("no_words", *place)
        if self._wants_english and (language := other_language(sentence.tokens)):
            return Verdict("other_language", *place, language=language)
        if len(sentence.tokens) > DEFAULT_MAX_LENGTH:
            return Verdict("too_long", *place)
        return None

    def _score(self, sentences: list[_Sentence]) -> Iterator[Judged]:
        labels = self.classifier.labels
        batch = self.classifier.extractor.analyzer.analyze(each.tokens for each in sentences)
        scored = Scored(self.classifier, batch)
        if labels.are_binary:
            values = probabilities(scored.scores)[:, 1].tolist()
        elif labels.are_ratings:
            values = labels.decide(scored.scores).tolist()
        else:
            values = list(map(labels.name, labels.decide(scored.scores)))
        derivations = self._derivations(batch)
        for number, sentence in enumerate(sentences):
            derivation = derivations[number] if derivations else None
            if derivation and derivation.status != "ok":
                yield Judged(Verdict(derivation.status, sentence.text, sentence.start))
                continue
            spans = [_span(culprit, sentence, derivation) for culprit in scored.culprits(number)]
            verdict = Verdict("ok", sentence.text, sentence.start, spans=spans)
            yield Judged(verdict._replace(**{self.measure: values[number]}), derivation)

    def _derivations(self, batch: Batch) -> list[Derivation]:
        if self._needs & (Needs.TSG | Needs.HEAD_MODEL):
            return batch.derivations
        if Needs.BEAM in self._needs:
            return batch.beam_derivations
        return batch.pcfg_derivations if Needs.PCFG in self._needs else []


def _checked(text: str) -> str:
    if not isinstance(text, str):
        raise InputError(f"the judge reads strings, not {text!r:.60}; join tokens with spaces")
    return text


@collector_paused()
def _judge_chunk(shared: tuple[Judge, bool], texts: list) -> list[list[Verdict]]:
    judge, split = shared
    places = [
        [(text[start:end], start) for start, end in judge._split(text, split)] for text in texts
    ]
    judged = judge._judged([place for of_text in places for place in of_text])
    return [[next(judged).verdict for _ in of_text] for of_text in places]


def _span(culprit: Culprit, sentence: _Sentence, derivation: Derivation | None) -> Span:
    start, end = sentence.offsets[culprit.start][0], sentence.offsets[culprit.end - 1][1]
    return Span(
        sentence.start + start,
        sentence.start + end,
        sentence.text[start:end],
        round(culprit.weight, WEIGHT_DIGITS),
        culprit.features,
        _fragments(derivation, culprit.start, culprit.end) if derivation else [],
    )


def _fragments(derivation: Derivation, start: int, end: int) -> list[str]:
    """The smallest fragment that joins some tokens to others, and those below it that hold them."""
    touching = [use for use in derivation.uses if use.start < end and start < use.end]
    around = [
        number
        for number, use in enumerate(touching)
        if use.start <= start and end <= use.end and use.end - use.start > 1
    ]
    return [use.fragment for use in touching[around[-1] if around else 0 :]]
