"""One Markov chain over the segmentations of a treebank, and its tally of fragments."""

from typing import NamedTuple

import numpy as np

from tsg import gibbs
from tsg.forest import Forest
from tsg.recipe import Recipe

# Probing a fuller count table costs more in wrong branches than it saves in cache misses.
_ROWS_PER_FRAGMENT = 3


class Chain(NamedTuple):
    """All that a chain needs to go on. It is plain arrays, so it can be stored or sent."""

    cut: np.ndarray  # per node: whether a fragment starts there
    trace: np.ndarray  # one (sweep, log-likelihood) row for each sweep that was measured
    keys: np.ndarray  # sorted: the fragments of two or more rules in the samples so far
    sums: np.ndarray  # their summed counts
    spelt_keys: np.ndarray  # those frequent enough to be kept, in the order of `spelt`
    spelt: np.ndarray  # as `gibbs.spell_out` gives them

    @classmethod
    def start(cls, cut: np.ndarray) -> "Chain":
        keys = np.empty(0, np.uint64)
        sums, spelt = np.empty((2, 0), np.int32)
        return cls(cut.astype(np.uint8), np.empty((0, 2)), keys, sums, keys, spelt)

    @property
    def sweeps_done(self) -> int:
        return int(self.trace[-1, 0]) if len(self.trace) else 0


class Sampler:
    """Moves a segmentation of a forest. A sweep's draws depend only on its own seed."""

    def __init__(self, forest: Forest, cut: np.ndarray, alpha: float, stop: float) -> None:
        self.nodes, self.alpha, self.stop = forest.nodes, float(alpha), float(stop)
        rule_costs = -np.log2(forest.rule_probabilities() * (1 - stop)) * gibbs.COST_UNITS
        cut, key = cut.astype(np.uint8), forest.rule_key.copy()
        cost = rule_costs.round().astype(np.int64)[forest.rules[1]]
        term = gibbs.join_parts(self.nodes, cut, key, cost)
        totals = np.bincount(self.nodes.label[cut > 0], minlength=len(forest.labels))
        self.state = gibbs.State(cut, key, term, cost, totals, np.empty(0, gibbs.COUNT_ROW))
        self._room = 0  # rows of the count table that may still be filled
        self._recount()

    def sweep(self, seed: tuple[int, ...]) -> None:
        """Resample every node once."""
        bits = np.random.SeedSequence(seed).generate_state(1, np.uint64)[0]
        node = 0
        while node < len(self.state.cut):
            node, self._room = gibbs.sweep(
                self.nodes, self.state, self.alpha, self.stop, bits, node, self._room
            )
            if self._room <= 0:
                self._recount()

    def _recount(self) -> None:
        """Count the fragments into a table with room for more."""
        keys = self.state.key[self.state.cut > 0]
        needed = np.count_nonzero(np.diff(np.sort(keys))) + 16
        rows = 1 << int(_ROWS_PER_FRAGMENT * needed * 1.25).bit_length()
        self.state = self.state._replace(counts=np.zeros(rows, gibbs.COUNT_ROW))
        self._room = int(rows // _ROWS_PER_FRAGMENT - needed)
        gibbs.count_fragments(keys, self.state.counts)


def run_chain(forest: Forest, recipe: Recipe, number: int, chain: Chain, last_sweep: int) -> Chain:
    """Take chain `number` on to `last_sweep`, which is a multiple of ten from the recipe's end."""
    sampler = Sampler(forest, chain.cut, recipe.alpha, recipe.stop)
    averaged = recipe.averaged_sweeps()
    for sweep in range(chain.sweeps_done + 1, last_sweep + 1):
        sampler.sweep((recipe.seed, number, sweep))
        if sweep > 1 and (recipe.iterations - sweep) % averaged.step:
            continue
        state = sampler.state
        roots, counts = gibbs.census(state)
        likelihood = gibbs.log_likelihood(
            state.cost[roots], counts, state.totals, sampler.alpha, sampler.stop
        )
        chain = chain._replace(
            cut=state.cut.copy(), trace=np.vstack([chain.trace, (sweep, likelihood)])
        )
        if sweep in averaged:
            is_large = state.key[roots] != forest.rule_key[roots]
            least = recipe.min_count * len(averaged)
            chain = _tally(chain, sampler, roots[is_large], counts[is_large], least)
    return chain


def _tally(
    chain: Chain, sampler: Sampler, roots: np.ndarray, counts: np.ndarray, least: float
) -> Chain:
    """Add one sample. Most fragments are fleeting, so one is spelt out when it reaches `least`."""
    order = np.argsort(sampler.state.key[roots])
    roots, counts = roots[order], counts[order]
    keys = sampler.state.key[roots]
    is_new = np.searchsorted(chain.keys, keys) == np.searchsorted(chain.keys, keys, "right")
    gaps = np.searchsorted(chain.keys, keys[is_new])
    all_keys, sums = np.insert(chain.keys, gaps, keys[is_new]), np.insert(chain.sums, gaps, 0)
    places = np.searchsorted(all_keys, keys)
    before = sums[places]
    sums[places] += counts
    reached = ((before < least) | is_new) & (sums[places] >= least)
    spelt = gibbs.spell_out(sampler.nodes, sampler.state.cut, roots[reached])
    return chain._replace(
        keys=all_keys,
        sums=sums,
        spelt_keys=np.concatenate([chain.spelt_keys, keys[reached]]),
        spelt=np.concatenate([chain.spelt, spelt]),
    )
