"""NumPy's samplers beside their laws, and faulty normal samplers."""

import numpy as np
from scipy import stats

CONTINUOUS = {
    "normal": (stats.norm(3, 2), lambda rng, n: rng.normal(3, 2, n)),
    "uniform": (stats.uniform(0.1, 0.2), lambda rng, n: rng.uniform(0.1, 0.3, n)),
    "exponential": (stats.expon(), lambda rng, n: rng.standard_exponential(n)),
    "gamma": (stats.gamma(3), lambda rng, n: rng.gamma(3, 1, n)),
    "gamma with a pole": (stats.gamma(0.01), lambda rng, n: rng.gamma(0.01, 1, n)),
    "beta with poles": (stats.beta(0.1, 0.1), lambda rng, n: rng.beta(0.1, 0.1, n)),
    "arcsine": (stats.beta(0.5, 0.5), lambda rng, n: rng.beta(0.5, 0.5, n)),
    "chi-square": (stats.chi2(1), lambda rng, n: rng.chisquare(1, n)),
    "cauchy": (stats.cauchy(), lambda rng, n: rng.standard_cauchy(n)),
    "student": (stats.t(3), lambda rng, n: rng.standard_t(3, n)),
    "log-normal": (stats.lognorm(2), lambda rng, n: rng.lognormal(0, 2, n)),
    "weibull": (stats.weibull_min(0.3), lambda rng, n: rng.weibull(0.3, n)),
    "pareto": (stats.lomax(1.5), lambda rng, n: rng.pareto(1.5, n)),
    "power": (stats.powerlaw(0.05), lambda rng, n: rng.power(0.05, n)),
    "laplace": (stats.laplace(1e4), lambda rng, n: rng.laplace(1e4, 1, n)),
    "gumbel": (stats.gumbel_r(), lambda rng, n: rng.gumbel(size=n)),
    "wald": (stats.invgauss(1), lambda rng, n: rng.wald(1, 1, n)),
    "von mises": (stats.vonmises(2), lambda rng, n: rng.vonmises(0, 2, n)),
}
MADE_AS_FLOAT32 = {
    "uniform": (stats.uniform(), lambda rng, n: rng.random(n, np.float32)),
    "normal": (stats.norm(), lambda rng, n: rng.standard_normal(n, np.float32)),
    "exponential": (stats.expon(), lambda rng, n: rng.standard_exponential(n, np.float32)),
    "gamma": (stats.gamma(0.05), lambda rng, n: rng.standard_gamma(0.05, n, np.float32)),
}
DISCRETE = {
    "poisson": (stats.poisson(4), lambda rng, n: rng.poisson(4, n)),
    "wide poisson": (stats.poisson(1e11), lambda rng, n: rng.poisson(1e11, n)),
    "binomial": (stats.binom(100, 0.3), lambda rng, n: rng.binomial(100, 0.3, n)),
    "wide binomial": (stats.binom(10**12, 0.3), lambda rng, n: rng.binomial(10**12, 0.3, n)),
    "wide geometric": (stats.geom(1e-9), lambda rng, n: rng.geometric(1e-9, n)),
    "negative binomial": (stats.nbinom(5, 0.2), lambda rng, n: rng.negative_binomial(5, 0.2, n)),
}


def _as_float32(draw):
    return lambda rng, n: draw(rng, n).astype(np.float32)


CORRECT = {
    **{f"{name}, float64": pair for name, pair in CONTINUOUS.items()},
    **{f"{name}, float32": (law, _as_float32(draw)) for name, (law, draw) in CONTINUOUS.items()},
    **{f"{name}, made as float32": pair for name, pair in MADE_AS_FLOAT32.items()},
    **DISCRETE,
}


def _with_a_spike(rng, n):
    return np.where(rng.random(n) < 0.01, rng.uniform(0.7, 0.71, n), rng.normal(size=n))


def _redrawn(rng, n):
    values = rng.normal(size=2 * n)
    return values[np.abs(values) < 3][:n]


FAULTY_NORMALS = {
    "mean 0.1": (3_500, lambda rng, n: rng.normal(0.1, 1, n)),
    "deviation 1.1": (2_000, lambda rng, n: rng.normal(0, 1.1, n)),
    "Student's t, 10 degrees": (1_600, lambda rng, n: rng.standard_t(10, n)),
    "redrawn beyond 3": (9_000, _redrawn),
    "1% in 0.70 to 0.71": (3_600, _with_a_spike),
    "six uniforms": (36_000, lambda rng, n: (rng.random((6, n)).sum(axis=0) - 3) * 2**0.5),
}
"""Each with the size at which it fails nine runs in ten."""


def off_by(rng, n, gap, low, high):
    """Uniform on [0, 1], but that the interval from low to high gains `gap`."""
    extra = gap / (1 - (high - low))
    return np.where(rng.random(n) < extra, rng.uniform(low, high, n), rng.random(n))
