"""The order checks' power and false alarms: python -m benchmarks.order_errors"""

import numpy as np

import evenly
from evenly.core.batch import Batch
from evenly.domains.coerce import as_domain
from evenly.inputs.frames import column_of
from evenly.order.check import OrderCheck
from tests.support.dependent_sources import DEPENDENT, INDEPENDENT

RUNS, FAIR_RUNS = 50, 2000
LOOSE_DELTA = 0.2
"""Its twentieth allows 20 false alarms in 2,000 runs, which a simulation can see."""


def is_called_dependent(samples, domain):
    check = OrderCheck(as_domain(domain))
    check.add(Batch((column_of(samples, str),)))
    return check.examine(LOOSE_DELTA, fixed_size=True) is not None


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    for name, (draw, domain, count) in DEPENDENT.items():
        results = [evenly.uniformity(draw(rng, count), domain) for _ in range(RUNS)]
        caught = sum((result.verdict, result.order) == ("fail", "dependent") for result in results)
        print(f"{name:<26} {count:>8,} samples: {caught} of {RUNS} fail as dependent")
    for name, (draw, domain, count) in INDEPENDENT.items():
        alarms = sum(is_called_dependent(draw(rng, count), domain) for _ in range(FAIR_RUNS))
        print(f"{name:<26} {count:>8,} samples: {alarms} of {FAIR_RUNS:,} are called dependent")
