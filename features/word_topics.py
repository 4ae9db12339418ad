"""How alike in topic two words are, from the words that each shares sentences with."""

from typing import NamedTuple

import numpy as np

from features.word_vocabulary import FIRST_CONTENT_WORD, Text, Vocabulary
from tsg.jit import kernel

MIN_COUNT = 6  # of a word in any case, to get a vector
COMPANIONS = 12_000  # the commonest content words, by which all are described
DIMENSIONS = 128
STORED_LENGTH = 28  # of a vector of small whole numbers; longer ones compress less
NO_VECTOR = -1


class TopicModel(NamedTuple):
    """A truncated SVD of positive pointwise mutual information."""

    rows: np.ndarray  # the row of each word's vector, which its other cases share
    vectors: np.ndarray

    @classmethod
    def learn(cls, text: Text, vocabulary: Vocabulary) -> "TopicModel":
        from scipy import sparse
        from sklearn.preprocessing import normalize
        from sklearn.utils.extmath import randomized_svd

        first: dict[str, int] = {}
        commonest_case = np.array(
            [first.setdefault(word.lower(), number) for number, word in enumerate(vocabulary.words)]
        )
        counts = np.bincount(commonest_case, vocabulary.counts, len(commonest_case))
        counts[:FIRST_CONTENT_WORD] = 0
        has_vector = counts >= MIN_COUNT
        rows = np.where(has_vector, has_vector.cumsum() - 1, NO_VECTOR)[commonest_case]

        content = rows[text.words] != NO_VECTOR
        cells = (rows[text.words[content]], text.sentences[content])
        occurs = sparse.csr_array((np.ones(content.sum(), bool), cells)).astype(np.float32)
        together = occurs @ occurs[:COMPANIONS].T.tocsr()
        # The power keeps rare companions from having the highest mutual information.
        share = together.sum(axis=0) ** 0.75
        expected = together.sum(axis=1).repeat(np.diff(together.indptr))
        expected *= (share / share.sum())[together.indices]
        together.data = np.maximum(np.log(together.data / expected), 0)
        together.eliminate_zeros()

        left, singular, _ = randomized_svd(together, DIMENSIONS, n_iter=3, random_state=0)
        vectors = normalize(left * np.sqrt(singular))
        vectors = normalize(vectors - vectors.mean(axis=0))
        return cls(rows.astype(np.int32), (vectors * STORED_LENGTH).round().astype(np.int8))

    def similarity(self, words: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The cosine of each word with the matching one of `others`; all must have vectors."""
        return _cosines(self.vectors, self.rows[words], self.rows[others])


@kernel
def _cosines(vectors: np.ndarray, rows: np.ndarray, other_rows: np.ndarray) -> np.ndarray:
    cosines = np.empty(len(rows))
    for pair in range(len(rows)):
        one, other = vectors[rows[pair]], vectors[other_rows[pair]]
        product = square = other_square = 0
        for dimension in range(len(one)):
            product += one[dimension] * other[dimension]
            square += one[dimension] * one[dimension]
            other_square += other[dimension] * other[dimension]
        cosines[pair] = product / np.sqrt(max(square * other_square, 1))
    return cosines
