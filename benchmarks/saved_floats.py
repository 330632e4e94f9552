"""False fails of correct floats as programs save them: python -m benchmarks.saved_floats [sizes]"""

import sys
from collections import Counter

import numpy as np

import evenly
from tests.support.saved_floats import FORMS, LAWS, saved


def main(sizes):
    rng = np.random.default_rng(0)
    for size in sizes:
        outcomes = Counter()
        for law in LAWS:
            weights = evenly.Weights(law)
            for kind, forms in FORMS.items():
                for form in forms:
                    values = saved(law.rvs(size, random_state=rng).astype(kind), form)
                    result = evenly.identity(values, weights)
                    outcomes[result.verdict.value] += 1
                    if result.verdict == "fail" or (size >= 2000 and not result.passed):
                        print(" ", weights.law.name, kind, form, result.verdict, end=" ")
                        print(f"{result.pvalue:.2g}", *result.findings[:1])
        print(f"{size:,} samples: {dict(outcomes)}")


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [30, 2000, 150_000])
