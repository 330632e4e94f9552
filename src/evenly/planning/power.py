"""The testers side by side."""

from dataclasses import replace
from typing import Any

import numpy as np

from evenly.core import words
from evenly.core.errors import InputError
from evenly.core.settings import DELTA, EPSILON, Settings, random_generator, whole
from evenly.domains.coerce import as_finite_domain
from evenly.planning.error_rates import ErrorRates, fewest_possible
from evenly.planning.power_result import MethodPower, PowerTable
from evenly.questions.uniformity.methods import METHODS
from evenly.questions.uniformity.plan import UniformitySetup
from evenly.questions.uniformity.sizes import most_samples
from evenly.tails.worst_case import most_heavy_values
from evenly.views.catalogue import no_views

_LARGEST_DOMAIN = 2**128
_MOST_SAMPLES = 10**33
"""Past this, a float cannot hold the spread of a value that takes most of the samples."""
_MOST_DRAWS = 10**9
_MOST_DRAWS_A_RUN = 10**8
_MOST_RUNS = 10**6


def power(
    domain: Any,
    *,
    epsilon: float = EPSILON,
    delta: float = DELTA,
    power: float | None = None,
    samples: int | None = None,
    simulate: bool = False,
    runs: int = 1000,
    rng: int | np.random.Generator = 0,
) -> PowerTable:
    """The samples that each method needs, and how often it errs.

    Args:
        samples: Compare the error rates at this one size, not at each method's own.
        simulate: Also measure them in `runs` runs, where that takes at most 10^9 draws.
        rng: A seed or a NumPy generator for the simulation.

    >>> table = power(10_000, epsilon=0.125, samples=10_000)
    >>> round(table.methods["collisions"].balanced, 3)
    0.017
    """
    settings, stated = Settings.checked(epsilon, delta, power), as_finite_domain(domain)
    size, runs = stated.size, whole("runs", runs, 1, _MOST_RUNS) if simulate else 0
    most = min(most_samples(size), _MOST_SAMPLES)
    samples = None if samples is None else whole("samples", samples, 1, most)
    if size > _LARGEST_DOMAIN:
        raise InputError("power compares the testers on at most 2^128 values; plan has no limit")
    if not most_heavy_values(size, settings.epsilon):
        raise InputError(f"no source on {words.counted(size, 'value')} is {epsilon:g} from uniform")
    generator = random_generator(rng)
    setup = UniformitySetup(no_views(stated), settings)
    rows = {
        method: _row(replace(setup, asked_method=method), samples, runs, generator)
        for method in METHODS
    }
    lower_bound = fewest_possible(size, settings.epsilon, settings.delta, settings.miss)
    return PowerTable(size, settings, setup.budget().whole, rows, lower_bound, samples, runs)


def _row(
    setup: UniformitySetup, common: int | None, runs: int, rng: np.random.Generator
) -> MethodPower:
    needed = setup.settled_sizes[0] if setup.settled_sizes else None
    samples, size = common or needed, setup.domain_size
    if samples is None:
        return MethodPower(setup.method, None)
    rates = ErrorRates(setup.method, size, samples, setup.settings.epsilon, setup.budget().whole)
    draws = min(samples, 8 * size)
    affordable = 0 < draws * runs <= _MOST_DRAWS and draws <= _MOST_DRAWS_A_RUN and size <= 2**64
    return MethodPower(
        setup.method,
        needed,
        samples,
        rates.false_alarm,
        rates.miss,
        rates.balanced if common else None,
        *(rates.measure(runs, rng) if affordable and samples < 2**63 else ()),
    )
