import random
from itertools import groupby

import numpy as np
import pytest

from features.span_templates import Templates, TokenTable

LENGTHS = [7, 1, 9]


def meaning(template, values, depths, first, last):
    """A template's value on a span of one text, worked out plainly."""
    inner = range(first + 1, last + 1)
    top = min(inner, key=depths.__getitem__, default=None)
    gaps = [*depths, -1]
    return {
        "x@first-1": values[first - 1] if first else "outside",
        "x@last+1 x@first": ([*values, "outside"][last + 1], values[first]),
        "x@all": tuple(key for key, _ in groupby(filter(None, values[first : last + 1]))),
        "x@top": values[top] if top else "",
        "edges": top and (gaps[first] < gaps[top], gaps[last + 1] < gaps[top]),
    }[template]


@pytest.mark.parametrize("template", ["x@first-1", "x@last+1 x@first", "x@all", "x@top", "edges"])
def test_keys_are_equal_just_when_the_values_are(template):
    rng = random.Random(0)
    texts = [
        (rng.choices(["a", "b", ""], k=n), [-1, *rng.choices(range(3), k=n - 1)]) for n in LENGTHS
    ]
    rows = [[value] for values, _ in texts for value in values]
    table = TokenTable.from_rows(rows, [d for _, depths in texts for d in depths], LENGTHS)
    spans = [
        (sum(LENGTHS[:number]), meaning(template, *text, first, last), first, last)
        for number, text in enumerate(texts)
        for first in range(LENGTHS[number])
        for last in range(first, LENGTHS[number])
    ]
    spans += rng.sample(spans, len(spans))  # in any order
    firsts, lasts = np.array(
        [(origin + first, origin + last) for origin, _, first, last in spans]
    ).T
    keys = Templates([template], ["x"]).keys(table, firsts.copy(), lasts.copy())[:, 0].tolist()
    values = [span[1] for span in spans]
    assert len(set(keys)) == len(set(values)) == len(set(zip(keys, values, strict=True))) > 2


@pytest.mark.parametrize("side", ["before", "after"])
def test_a_bag_has_each_of_the_nearest_values_on_its_side_once(side):
    rng = random.Random(0)
    texts = [rng.choices([*"abcdefghij", "", ""], k=n) for n in (30, 1, 9)] + [["", ""]]
    values = [value for text in texts for value in text]
    table = TokenTable.from_rows([[v] for v in values], [0] * len(values), list(map(len, texts)))
    tokens = np.arange(len(values))
    rows = Templates([f"x@{side}"], ["x"]).keys(table, tokens, tokens).tolist()
    bags = [sorted(filter(None, row)) for row in rows]
    sides = [t[n + 1 :] if side == "after" else t[:n][::-1] for t in texts for n in range(len(t))]
    expected = [set([value for value in each if value][:12]) for each in sides]
    for bag, own in zip(bags, expected, strict=True):
        assert len(bag) == len(own)
        assert [len({*bag} & {*b}) for b in bags] == [len(own & other) for other in expected]
