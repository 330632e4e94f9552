"""False-alarm rates, summed over every outcome."""

import math
from collections import Counter
from itertools import product
from types import SimpleNamespace

import numpy as np

import evenly
from evenly.questions.identity.statistic import IdentityTest


def partitions(total, parts, largest):
    """Each way to write the total as so many descending counts."""
    if not total:
        yield (0,) * parts
    elif total <= parts * largest:
        for first in range(min(total, largest), 0, -1):
            for rest in partitions(total - first, parts - 1, first):
                yield (first, *rest)


def classes(total, groups):
    """A table of each class and the log of the class's size, for groups of (cells, capacity)."""
    if not groups:
        if not total:
            yield (), 0.0
        return
    (cells, capacity), *others = groups
    for share in range(total + 1) if others else [total]:
        rests = list(classes(total - share, others))
        for counts, (rest, log_size) in product(partitions(share, cells, capacity), rests):
            repeats = sum(math.lgamma(each + 1) for each in Counter(counts).values())
            yield counts + rest, log_size + math.lgamma(cells + 1) - repeats


def identity_outcomes(levels, samples):
    """Each class's chance and its test, for levels of (values, weight). One more weighs 0."""
    weights = np.array([weight for values, weight in levels for _ in range(values)], float)
    prepared, logs = evenly.Weights([*weights, 0]), np.log(weights / weights.sum())
    for counts, log_size in classes(samples, [(values, samples) for values, _ in levels]):
        orders = math.lgamma(samples + 1) - sum(math.lgamma(count + 1) for count in counts)
        chance = math.exp(log_size + orders + logs @ counts)
        if len(counts) <= 10:
            yield chance, evenly.identity, (evenly.Counts([*counts, 0]), prepared)
        else:
            yield chance, table_alone, (np.array([*counts, 0]), prepared)


def table_alone(counts, weights, delta):
    """Longer tables get views too. Those see where counts lie, so they differ within a class."""
    rejected = IdentityTest(counts, weights.reference).rejects(delta)
    return SimpleNamespace(verdict="fail" if rejected else "inconclusive")


def closeness_outcomes(levels, samples):
    """The same for levels of (values, pooled count), of which the first side has `samples`."""
    pooled = [count for values, count in levels for _ in range(values)]
    # One table stands for its class only if the values have no order.
    labels = [f"v{value}" for value in range(len(pooled))]
    for counts, log_size in classes(samples, levels):
        ways = math.prod(map(math.comb, pooled, counts)) / math.comb(sum(pooled), samples)
        sides = [
            dict(zip(labels, side, strict=True)) for side in (counts, np.subtract(pooled, counts))
        ]
        yield math.exp(log_size) * ways, evenly.closeness, sides


def false_alarm_rate(outcomes, delta, negligible=0.0):
    """A class of negligible chance is counted as an alarm, untested."""
    outcomes = list(outcomes)
    assert math.isclose(sum(chance for chance, _, _ in outcomes), 1)
    return sum(
        chance
        for chance, test, given in outcomes
        if chance <= negligible or test(*given, delta=delta).verdict == "fail"
    )
