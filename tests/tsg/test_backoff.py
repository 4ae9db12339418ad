from collections import Counter, defaultdict
from itertools import product

import numpy as np
import pytest

from tsg.backoff import BackoffModel, Design

OUTCOMES = 7
DESIGN = Design(
    0, baseline=(1,), stages=[[()], [(1,), (2,)], [(1, 2, 3)]], discount=0.6, novelty=0.5
)
EVERY_EVENT = np.array(list(product(range(OUTCOMES), range(5), range(5), range(5))), np.int32)


def random_events(seed):
    facts = np.random.default_rng(seed).integers(0, 4, (150, 4), np.int32)
    facts[:, 0] = facts[:, 0] // 2 + facts[:, 1]
    return facts


def plain_probabilities(events, min_count):
    """The formula of tsg.backoff, with dictionaries."""
    counts = defaultdict(Counter)
    for event in events:
        for stage in reversed(DESIGN.stages):
            seen = [counts[context, tuple(event[list(context)])] for context in stage]
            was_new = any(event[0] not in outcomes for outcomes in seen)
            for outcomes in seen:
                outcomes[event[0]] += 1
            if not was_new:
                break

    def refined(event, context, lower):
        seen = counts[context, tuple(event[list(context)])]
        kept = {o: n - DESIGN.discount for o, n in seen.items() if n >= min_count or not context}
        if not kept:
            return lower
        total = seen.total() + DESIGN.novelty * len(kept)
        return (kept.get(event[0], 0) + (total - sum(kept.values())) * lower) / total

    for event in EVERY_EVENT:
        probability = 1 / OUTCOMES
        for stage in DESIGN.stages:
            probability = np.mean([refined(event, context, probability) for context in stage])
        yield probability


@pytest.mark.parametrize(("seed", "min_count"), [(0, 1), (1, 2), (2, 4)])
def test_probabilities_follow_the_formula_and_sum_to_one(seed, min_count):
    events = random_events(seed)
    model = BackoffModel.estimate(DESIGN, OUTCOMES, np.array_split(events, 9), min_count)
    found = np.exp(model.logprobs(EVERY_EVENT))
    assert found == pytest.approx(list(plain_probabilities(events, min_count)), rel=1e-5)
    assert found.reshape(OUTCOMES, -1).sum(axis=0) == pytest.approx(1, abs=1e-6)


def test_the_baseline_counts_every_event_and_is_never_pruned():
    events = np.array([[2, 1, 0, 0]] * 3 + [[4, 1, 0, 0]], np.int32)
    model = BackoffModel.estimate(DESIGN, OUTCOMES, [events], min_count=10)
    spare = (0.6 + 0.5) * 2 / OUTCOMES
    expected = [(3 - 0.6 + spare) / 5, (1 - 0.6 + spare) / 5]
    assert np.exp(model.logprobs(events[2:], baseline=True)) == pytest.approx(expected)


def test_no_events_give_the_uniform_distribution():
    model = BackoffModel.estimate(DESIGN, OUTCOMES, [EVERY_EVENT[:0]])
    restored = BackoffModel.from_arrays(DESIGN, OUTCOMES, model.to_arrays())
    assert np.exp(restored.logprobs(EVERY_EVENT)) == pytest.approx(1 / OUTCOMES)
