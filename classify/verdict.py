"""What the judge says of a sentence, and of a text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import mode
from typing import Any, NamedTuple

THRESHOLD = 0.5


class Span(NamedTuple):
    """A stretch of the text that counts against its sentence."""

    start: int  # in characters of the text that was given
    end: int
    text: str
    weight: float  # how much it lowers the log odds, or the rating
    features: list[str]  # those that weigh most against it
    fragments: list[str]  # those of the derivation that hold its words


class Verdict(NamedTuple):
    """Only a sentence whose status is "ok" has scores and spans."""

    status: str  # or empty, no_words, other_language, too_long, no_parse
    sentence: str
    start: int  # of the sentence in the text that was given
    probability: float | None = None  # of being grammatical, or of the higher of two classes
    spans: Sequence[Span] = ()
    language: str | None = None  # with the status other_language
    rating: float | None = None  # from a classifier of ratings
    label: str | None = None  # from one of many classes

    @property
    def score(self) -> float | None:
        return self.probability if self.rating is None else self.rating

    @property
    def passes(self) -> bool:
        return self.probability is not None and self.probability >= THRESHOLD

    @property
    def fails(self) -> bool:
        """A sentence with no probability neither passes nor fails."""
        return self.probability is not None and not self.passes

    def pieces(self) -> Iterator[tuple[str, bool]]:
        """The whole sentence, in stretches that are one of its spans or not."""
        done = 0
        for span in sorted(self.spans):
            yield self.sentence[done : span.start - self.start], False
            yield span.text, True
            done = span.end - self.start
        yield self.sentence[done:], False

    def to_record(self) -> dict[str, Any]:
        record = {
            "status": self.status,
            "sentence": self.sentence,
            "probability": self.probability,
            "spans": [span._asdict() for span in self.spans],
            "start": self.start,
        }
        extras = {"language": self.language, "rating": self.rating, "label": self.label}
        return record | {key: value for key, value in extras.items() if value is not None}


def overall(verdicts: Sequence[Verdict]) -> tuple[str, float | None]:
    """A text's status, which is that of most of its characters, and its sentences' mean score."""
    sizes: Counter[str] = Counter()
    for verdict in verdicts:
        sizes[verdict.status] += len(verdict.sentence)
    status = max(sizes, key=lambda status: (status != "no_words", sizes[status]))
    scores = [verdict.score for verdict in verdicts if verdict.score is not None]
    return status, sum(scores) / len(scores) if scores and status == "ok" else None


def commonest_label(verdicts: Sequence[Verdict]) -> str:
    """The label of the most sentences, and the earlier of two that tie."""
    return mode(verdict.label for verdict in verdicts if verdict.label)
