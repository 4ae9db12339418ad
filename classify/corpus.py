"""Real sentences to build a task from: reading them, and dividing them by document."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from classify.task import Notify, deal, quiet, sentence_key
from features.extractor import Reading
from tsg.errors import InputError
from tsg.files import StrPath, read_lines
from tsg.tokens import as_tokens, normalize
from tsg.treebank import read_treebank

if TYPE_CHECKING:
    from tsg.grammar import Grammar

Sentence = list[str]
Document = list[Sentence]

MAX_LENGTH = 100  # tokens, as in the paper
MIN_SENTENCES = 200
MIN_DOCUMENTS = 10
SPLIT_SHARES = (0.7, 0.15, 0.15)
MAX_CLASSIFIED = 56_000  # the paper's size; more sentences go to the language model
MAX_HELD_OUT = 3_000


class Corpus(NamedTuple):
    """Documents for the language model, and other real sentences for the classifier."""

    background: list[Document]
    train: list[Sentence]
    dev: list[Sentence]
    test: list[Sentence]

    @property
    def classified(self) -> list[list[Sentence]]:
        return [self.train, self.dev, self.test]


def text_documents(
    paths: Iterable[StrPath], *, tokenized: bool = False, encoding: str = "utf-8"
) -> Iterator[Document]:
    """Read sentences or paragraphs, one a line. A blank line or a file's end ends a document."""
    reading = Reading(tokenized, documents=True)
    for path in paths:
        for is_text, lines in groupby(read_lines(path, encoding), lambda line: bool(line.strip())):
            if is_text:
                yield [tokens for line in lines for tokens in reading.sentences(line)]


def treebank_documents(
    sources: Iterable[StrPath],
    *,
    encoding: str = "utf-8",
    skip_bad: bool = False,
    notify: Notify = quiet,
) -> Iterator[Document]:
    for document in read_treebank(sources, encoding=encoding, skip_bad=skip_bad, notify=notify):
        yield [tree.leaves() for tree in document.trees]


def sample_documents() -> Iterator[Document]:
    from tsg.sample_corpus import passages

    for passage in passages():
        yield [as_tokens(sentence) for sentence in passage.sentences]


def split_corpus(
    documents: Iterable[Document],
    grammar: Grammar | None = None,
    *,
    seed: int = 0,
    notify: Notify = quiet,
) -> Corpus:
    """Give half of the text to the language model, and split the rest for the classifier.

    Sentences that `grammar` was learned from go to the language model, as in the paper.
    """
    whole = distinct_sentences(documents, notify)
    total = sum(map(len, whole))
    if total < MIN_SENTENCES:
        raise InputError(
            f"at least {MIN_SENTENCES} different sentences are needed to build negatives from, "
            f"and a few thousand to do it well; there are {total}"
        )
    background, unseen = _set_aside_learned(whole, grammar) if grammar else ([], whole)
    available = sum(map(len, unseen))
    if available < MIN_SENTENCES / 2 or available < 0.02 * min(total, MAX_CLASSIFIED):
        raise InputError(
            f"the grammar was learned from {total - available:,} of these {total:,} sentences, and "
            "a fair test needs sentences that it has not seen: learn a grammar from some of the "
            "files (python -m tsg.sample FILE... -o part.tsg) and add --grammar part.tsg, "
            "or give other text with --text"
        )
    if background:
        notify(
            f"{total - available:,} sentences that the grammar was learned from are kept out of "
            "train, dev and test, and go to the language model"
        )

    classified = min(available, total // 2, MAX_CLASSIFIED)
    held_out = min(SPLIT_SHARES[1] * classified, MAX_HELD_OUT)
    shares = [classified - 2 * held_out, held_out, held_out]
    if available > classified:
        shares.append(available - classified)
    random = np.random.default_rng(seed)
    parts = _deal_documents(unseen, shares, random)
    sizes = [sum(map(len, part)) for part in parts]
    if len(unseen) < MIN_DOCUMENTS or any(sizes[part] < shares[part] / 3 for part in range(3)):
        if len(unseen) > 1:
            notify("the documents are too few or too uneven to keep whole, so sentences are split")
        parts = _deal_documents([[sentence] for sentence in flatten(unseen)], shares, random)
    train, dev, test = map(flatten, parts[:3])
    return Corpus(
        background + [document for part in parts[3:] for document in part], train, dev, test
    )


def distinct_sentences(documents: Iterable[Document], notify: Notify = quiet) -> list[Document]:
    """The documents in Penn spelling, without repeated or overlong sentences."""
    seen: set[str] = set()
    dropped: Counter[str] = Counter()
    kept_documents = []
    for document in documents:
        kept = []
        for tokens in map(normalize, filter(None, document)):
            if len(tokens) > MAX_LENGTH:
                dropped[f"of over {MAX_LENGTH} tokens"] += 1
            elif (key := sentence_key(tokens)) in seen:
                dropped["that repeat an earlier one"] += 1
            else:
                seen.add(key)
                kept.append(tokens)
        if kept:
            kept_documents.append(kept)
    for reason, count in dropped.items():
        notify(f"dropped {count:,} sentences {reason}")
    return kept_documents


def flatten(documents: Iterable[Document]) -> list[Sentence]:
    return [sentence for document in documents for sentence in document]


def _set_aside_learned(
    documents: list[Document], grammar: Grammar
) -> tuple[list[Document], list[Document]]:
    """Each document's sentences that the grammar was learned from, and its others."""
    learned, unseen = [], []
    for document in documents:
        known = [grammar.was_trained_on(sentence) for sentence in document]
        learned.append([s for s, is_known in zip(document, known, strict=True) if is_known])
        unseen.append([s for s, is_known in zip(document, known, strict=True) if not is_known])
    return list(filter(None, learned)), list(filter(None, unseen))


def _deal_documents(
    documents: list[Document], shares: Sequence[float], random: np.random.Generator
) -> list[list[Document]]:
    parts = deal([len(document) for document in documents], shares, random)
    return [[documents[i] for i in np.flatnonzero(parts == part)] for part in range(len(shares))]
