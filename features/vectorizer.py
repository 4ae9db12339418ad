"""Our features as a scikit-learn transformer."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any

import numpy as np
from joblib import parallel_config
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from features.extractor import Extractor, Reading, Row
from features.matrix import Counts, Vocabulary
from features.ngram_files import LanguageModel, load_language_model
from tsg.errors import InputError
from tsg.files import StrPath

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix
    from sklearn.utils import Tags

    from tsg.grammar import Grammar


class FragmentVectorizer(TransformerMixin, BaseEstimator):
    """Turn sentences, documents or token lists into counts of tree fragments and other features.

    A string is split into sentences, whose features add up. A list of tokens is one sentence.

    Parameters
    ----------
    features : names of feature sets, in a list or with commas between.
    grammar : a grammar or its path; by default, the bundled English one.
    language_model : a model or its path, for the sets S2 and S3.
    tokenized : whether strings are already split at spaces, with one sentence a line.
    beam : parse several times faster, but not exactly.
    cache : keep parses in the user's cache folder, so that a grid search parses only once.
    n_jobs : cores to use; by default, as `joblib.parallel_config` says.
    """

    def __init__(
        self,
        features: str | Sequence[str] = "l,RT,F",
        *,
        grammar: Grammar | StrPath | None = None,
        language_model: LanguageModel | StrPath | None = None,
        tokenized: bool = False,
        beam: bool = False,
        cache: bool = True,
        n_jobs: int | None = None,
    ) -> None:
        self.features = features
        self.grammar = grammar
        self.language_model = language_model
        self.tokenized = tokenized
        self.beam = beam
        self.cache = cache
        self.n_jobs = n_jobs

    def fit(self, X: Iterable[Row], y: Any = None) -> FragmentVectorizer:
        """Choose the columns: the features that these texts have."""
        self._count(X)
        return self

    def fit_transform(self, X: Iterable[Row], y: Any = None) -> csr_matrix:
        return self._count(X).matrix().astype(np.float64)

    def transform(self, X: Iterable[Row]) -> csr_matrix:
        check_is_fitted(self)
        with self._workers():
            return self.columns_.matrix(self.extractor_, _one_column(X)).astype(np.float64)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(self.columns_.names, object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags

    def _count(self, texts: Iterable[Row]) -> Counts:
        model = self.language_model
        if isinstance(model, str | os.PathLike):
            model = load_language_model(model, tokenized=self.tokenized)
        extractor = Extractor.create(
            self.features,
            self.grammar,
            language_model=model,
            beam=self.beam,
            cache=self.cache,
            reading=Reading(self.tokenized, documents=True),
        )
        with self._workers():
            counts = Counts(extractor, _one_column(texts))
        if not counts.names:
            raise InputError(f"the texts have no features of {self.features}")
        self.extractor_ = extractor
        self.columns_ = Vocabulary(counts.names)
        return counts

    def _workers(self) -> AbstractContextManager:
        return nullcontext() if self.n_jobs is None else parallel_config(n_jobs=self.n_jobs)


def _one_column(texts: Iterable[Row]) -> Iterable[Row]:
    """Refuse a data frame, which would be read as its column names, and a column vector."""
    if hasattr(texts, "columns") or getattr(texts, "shape", ())[1:] == (1,):
        raise InputError("expected a list of texts, not a table; select its one column of text")
    return texts
