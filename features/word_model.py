"""All that the word-level features know of a language, learned from raw text."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from features.word_context import ContextModel
from features.word_pairs import PairCounts
from features.word_topics import TopicModel
from features.word_vocabulary import Vocabulary
from tsg import storage
from tsg.files import StrPath, bundled

KIND, VERSION = "word model", 1
BUNDLED_NAME = "english.words"


class WordModel(NamedTuple):
    vocabulary: Vocabulary
    context: ContextModel
    topics: TopicModel
    pairs: PairCounts

    @classmethod
    def learn(
        cls, sentences: Sequence[Sequence[str]], word_classes: Mapping[str, int]
    ) -> "WordModel":
        """Learn from token lists and the classes that `learn_word_classes` finds in them."""
        vocabulary = Vocabulary.from_classes(word_classes, sentences)
        text = vocabulary.encode(sentences)
        return cls(
            vocabulary,
            ContextModel.learn(text, vocabulary),
            TopicModel.learn(text, vocabulary),
            PairCounts.learn(text, vocabulary),
        )

    def save(self, path: StrPath, source: str) -> None:
        """Write the model, with a note of the text that it was learned from."""
        arrays = (
            storage.nest("vocabulary", self.vocabulary.to_arrays())
            | storage.nest("context", self.context._asdict())
            | storage.nest("topics", self.topics._asdict())
            | storage.nest("pairs", self.pairs.to_arrays())
        )
        storage.save(path, KIND, VERSION, {"source": source}, arrays)

    @classmethod
    def load(cls, path: StrPath) -> "WordModel":
        _, arrays = storage.load(path, KIND, VERSION)
        vocabulary = Vocabulary.from_arrays(storage.part("vocabulary", arrays))
        return cls(
            vocabulary,
            ContextModel(**storage.part("context", arrays)),
            TopicModel(**storage.part("topics", arrays)),
            PairCounts.from_arrays(storage.part("pairs", arrays), vocabulary),
        )


@cache
def english() -> WordModel:
    """The bundled model."""
    return WordModel.load(bundled(BUNDLED_NAME))
