"""Does a sample come from a law of a given shape?"""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from evenly.core.errors import InputError
from evenly.core.settings import DELTA, EPSILON, Settings, one_of, random_generator
from evenly.domains.coerce import as_domain
from evenly.domains.integers import Integers
from evenly.domains.size import Size
from evenly.inputs.coerce import as_source
from evenly.questions.shape.evidence import ShapeEvidence
from evenly.questions.shape.histogram import Histogram
from evenly.questions.shape.result import ShapeResult
from evenly.questions.shape.shapes import SHAPES

_COUNTS = Integers(range(2**53))
"""Poisson and binomial counts are held as floats, which are exact this far."""


def shape(
    samples: Any,
    shape: str,
    domain: Any = None,
    *,
    epsilon: float = EPSILON,
    delta: float = DELTA,
    power: float | None = None,
    tolerance: float | None = None,
    column: Hashable | Sequence[Hashable] | None = None,
    count_column: Hashable | None = None,
    unit: Hashable | None = None,
    missing: str | None = None,
    mixed: str = "refuse",
    rng: int | np.random.Generator | None = None,
) -> ShapeResult:
    """Test whether samples come from a law of this shape, or from any member of this family.

    Args:
        samples: Integers or their counts, in any form that `uniformity` takes.
        shape: "decreasing", "increasing", "monotone", "unimodal" or "log-concave"; or "poisson",
            "binomial", "geometric" or "zipf", with the parameter free.
        domain: A range of integers. Poisson counts from 0 and needs none. The other families
            start at its first value, and end at its last.
        epsilon: The total variation distance, from the nearest such law, that a pass rules out.
        delta: Bounds the chance that a source of this shape fails, and that a far one passes.
        power: Sets the second of those alone, to 1 - power.
        tolerance: Fail only a distance shown to exceed this.
        column: Of a frame: the column of values.
        count_column: Of a frame: how often each row was seen.
        unit: Of a frame: users or keys, each of which then counts once.
        missing: "refuse", or "drop" to leave missing values out and count them.
        mixed: "refuse", or "drop" to leave out the units that are seen with two values.
        rng: A seed or a NumPy generator, to split the sample. By default a hash of the counts.

    >>> shape({1: 5000, 2: 3000, 3: 2000}, "decreasing", range(1, 4)).passed
    True
    """
    settings = Settings.checked(epsilon, delta, power, tolerance)
    name = one_of("shape", shape, SHAPES)
    rng = None if rng is None else random_generator(rng)
    stated = _COUNTS if domain is None and name == "poisson" else _ordered(domain, name)
    source = as_source(samples, column, count_column, unit, stated, missing=missing, mixed=mixed)
    histogram = Histogram.of(source, stated)
    if name == "poisson":
        histogram = _from_zero(histogram)
    evidence = ShapeEvidence(histogram, SHAPES[name], settings, rng)
    return ShapeResult(name, evidence, source.reading)


def _ordered(spec: object, name: str) -> Integers:
    example = "such as range(1000) or --domain 0..999"
    if spec is None:
        raise InputError(f"the shape {name} needs a domain: a range of integers, {example}")
    domain = as_domain(spec)
    if isinstance(domain, Size):
        domain = Integers(range(domain.size))
    if not isinstance(domain, Integers):
        raise InputError(
            f"a shape needs values with an order and equal steps, and the domain ({domain}) is not "
            f"a range of integers: number the labels in their order, and give a range {example}"
        )
    if domain.values.step < 0:
        raise InputError(f"a shape needs an ascending range, not {domain}")
    if name == "poisson" and (domain.values[0] < 0 or not domain.is_interval):
        raise InputError(f"a Poisson law is on 0, 1, 2..., not on {domain}: leave the domain out")
    if name == "poisson" and domain.values[-1] >= _COUNTS.size:
        return Integers(range(domain.values[0], _COUNTS.size))
    if domain.size > (most := _COUNTS.size if name == "binomial" else 2**64):
        raise InputError(
            f"the shape {name} takes a range of at most 2^{most.bit_length() - 1} values: "
            "bin the samples into equal widths first"
        )
    return domain


def _from_zero(histogram: Histogram) -> Histogram:
    """A range that is given with Poisson only says which values may occur."""
    first = histogram.domain.values[0] + histogram.origin
    return Histogram.of_codes(
        _COUNTS, (histogram.places + first).astype(np.uint64), histogram.counts
    )
