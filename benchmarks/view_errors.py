"""How often the default call errs: `python -m benchmarks.view_errors [SEEDS [PATTERN]]`.

Faulty sources must fail and be named. Fair ones may raise an alarm in 1% of the runs.
"""

import re
import sys

import numpy as np

import evenly
from tests.support.fair_sources import CLAIMS, FAIR
from tests.support.faulty_sources import FAULTS

SAMPLE_SIZES = (6, 60, 6000)


def main(seeds="100", pattern=""):
    def generators(*stream):
        return (np.random.default_rng([seed, *stream]) for seed in range(int(seeds)))

    print(f"| Faulty source, {seeds} seeds | Failed | Named | One finding |\n|---|---|---|---|")
    for name, fault in FAULTS.items():
        if re.search(pattern, f"faulty {name}"):
            results = [fault.result(rng) for rng in generators()]
            failed = sum(result.verdict == "fail" for result in results)
            named = sum(fault.is_named_by(result.findings) for result in results)
            alone = sum(len(result.findings) == 1 for result in results)
            print(f"| {name} | {failed} | {named} | {alone} |", flush=True)

    print("\n| Claim | Held |\n|---|---|")
    for claim in CLAIMS:
        if re.search(pattern, f"claim {claim.__name__}"):
            held = sum(map(claim, generators()))
            print(f"| {claim.__name__.replace('_', ' ')} | {held} |", flush=True)

    print(f"\n| Fair source | Alarms with {SAMPLE_SIZES} samples |\n|---|---|")
    for stream, (name, (domain, draw, options)) in enumerate(FAIR.items()):
        if re.search(pattern, f"fair {name}"):
            alarms = [
                sum(
                    evenly.uniformity(draw(rng, count), domain, **options).verdict
                    in ("fail", "too_even")
                    for rng in generators(stream, count)
                )
                for count in SAMPLE_SIZES
            ]
            print(f"| {name} | {', '.join(map(str, alarms))} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
