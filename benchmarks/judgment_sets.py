"""Loaders for the sets that the judge is measured on."""

import csv
import json
from collections import defaultdict
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.judge_texts import news
from classify.corpus import Corpus, Sentence, flatten
from classify.errors.planting import corruptions
from classify.labelled import load_task
from classify.tables import Columns
from classify.task import Task, sentence_key
from classify.trigram_negatives import trigram_negatives
from features.analysis import Analyzer
from tsg.files import read_lines


class Marked(NamedTuple):
    """A sentence, and which of its tokens are in error."""

    tokens: Sentence
    places: set[int]


class Pair(NamedTuple):
    phenomenon: str
    good: str
    bad: str


def blimp(corpora: Path, step: int = 1) -> list[Pair]:
    """Every `step`th pair of each paradigm."""
    paths = sorted((corpora / "judgments/blimp/data").glob("*.jsonl*"))
    rows = (json.loads(line) for path in paths for line in list(read_lines(path))[::step])
    return [
        Pair(row["linguistics_term"], row["sentence_good"], row["sentence_bad"]) for row in rows
    ]


def gug(corpora: Path) -> Task:
    path = corpora / "judgments/gug/gug_annotations.tsv"
    return load_task(path, Columns("Sentence", "Average", None, "Dataset"))


def cola(corpora: Path) -> Task:
    """Its test split is CoLA's dev, and its dev a part of CoLA's train."""
    return load_task(corpora / "judgments/cola", Columns("4", "2"))


def realec(corpora: Path) -> list[Marked]:
    """The sentences in which people marked an error."""
    lines = read_lines(corpora / "judgments/realec/en_realec_dev.tsv")
    sentences = []
    for has_text, block in groupby(lines, lambda line: bool(line.strip())):
        if has_text:
            tokens, labels = zip(*(line.split("\t") for line in block), strict=True)
            spelt = ["".join(token.replace('\\"', '"').split()) for token in tokens]
            sentences.append(Marked(spelt, {i for i, label in enumerate(labels) if label == "i"}))
    return [sentence for sentence in sentences if sentence.places]


def news_samples(corpora: Path, split: str) -> list[Sentence]:
    """A trigram sample as long as each news sentence, from a model of the other news texts."""
    other = "dev" if split == "test" else "test"
    background = news(corpora, other) + news(corpora, other, "ele") + news(corpora, split, "ele")
    reals = flatten(news(corpora, split))
    taken = set(map(sentence_key, flatten(background) + reals))
    _, _, samples = trigram_negatives(
        Corpus(background, [], [], reals),
        lambda tokens: sentence_key(tokens) not in taken,
        np.random.default_rng(0),
    )
    return [tokens for tokens in samples if tokens]


def planted(sentences: list[Sentence]) -> list[Marked]:
    made = (each[0] for each in corruptions(sentences, Analyzer(beam=True), seed=2) if each)
    return [Marked(each.tokens, set(range(each.start, each.end))) for each in made]


def translations(path: Path) -> list[list[tuple[str, float]]]:
    """Each sentence's four round-trip translations, with their mean ratings out of context."""
    groups = defaultdict(list)
    for row in csv.DictReader(read_lines(path)):
        if row["Language"] != "English":
            ratings = list(map(float, row["Without-Context Ratings"].split(",")))
            groups[row["ID"]].append((row["Sentence"], float(np.mean(ratings))))
    return list(groups.values())
