"""Classifiers of sentences and documents, and a judge of grammaticality that is ready to use."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from classify.judging import Judge

__all__ = ["Judge"]


def __getattr__(name: str) -> type:
    if name == "Judge":  # imported late, so that every --help is quick
        from classify.judging import Judge

        return Judge
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
