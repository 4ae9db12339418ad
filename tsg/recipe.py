"""The settings by which a grammar is learned."""

import math
from dataclasses import dataclass, replace

from tsg.errors import InputError

# Rounds of splitting, from so many tokens on. With fewer, even one round costs F1 and coverage.
_SPLITS = {0: 0, 30_000: 2, 250_000: 3}


@dataclass(frozen=True)
class Recipe:
    """The defaults were chosen on held-out trees; `Recipe.paper()` is Post's (2011) set-up."""

    iterations: int = 1000
    alpha: float = 200.0  # the Dirichlet process's concentration
    stop: float = 0.9  # the chance that a fragment stops growing, in the base measure
    chains: int = 1
    start: str = "flat"  # every rule a fragment, or "spinal": every head's spine a fragment
    binarize: bool = True
    splits: int | None = None  # rounds of splitting labels; None goes by the treebank's size
    min_count: float = 1.0  # a fragment with a lower mean count is broken into its rules
    seed: int = 0

    def __post_init__(self) -> None:
        for name, is_valid, wanted in (
            ("iterations", self.iterations >= 1, "at least 1"),
            ("alpha", 0 < self.alpha < math.inf, "above 0"),
            ("stop", 0 < self.stop < 1, "between 0 and 1"),
            ("chains", self.chains >= 1, "at least 1"),
            ("start", self.start in ("flat", "spinal"), "flat or spinal"),
            ("splits", 0 <= (self.splits or 0) <= 4, "from 0 to 4"),
            ("splits", self.binarize or not self.splits, "0 when trees are not binarised"),
            ("min_count", self.min_count >= 0, "at least 0"),
            ("seed", self.seed >= 0, "at least 0"),
        ):
            if not is_valid:
                raise InputError(f"{name} must be {wanted}, not {getattr(self, name)}")

    @classmethod
    def paper(cls, **changes: object) -> "Recipe":
        recipe = cls(alpha=10.0, stop=0.9, chains=1, binarize=False, splits=0, min_count=0.5)
        return replace(recipe, **changes)  # type: ignore[arg-type]

    def sized_for(self, tokens: int) -> "Recipe":
        """Settle `splits`: subcategories need enough trees to be learned from."""
        if self.splits is not None:
            return self
        splits = max(rounds for least, rounds in _SPLITS.items() if tokens >= least)
        return replace(self, splits=splits if self.binarize else 0)

    def averaged_sweeps(self) -> range:
        """Every tenth sweep of the second half, ending on the last."""
        half = (self.iterations + 1) // 2
        return range(half + (self.iterations - half) % 10, self.iterations + 1, 10)
