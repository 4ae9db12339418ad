"""Named sparse features of sentences and documents."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from features.vectorizer import FragmentVectorizer

__all__ = ["FragmentVectorizer"]


def __getattr__(name: str) -> type:
    if name == "FragmentVectorizer":  # imported late: scikit-learn takes a second to load
        from features.vectorizer import FragmentVectorizer

        return FragmentVectorizer
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
