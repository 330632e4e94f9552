"""False-alarm rates of the comparisons, summed over every outcome, with no sampling error.

Tables that only swap values of one weight, or of one pooled count, get one p-value. So each class
of them is tested once, and weighed by its chance.
"""

from tests.support.outcomes import closeness_outcomes, false_alarm_rate, identity_outcomes

DELTA = 0.01


def main():
    cases = [(identity_outcomes, [(n, 1)], m) for n in range(41, 400, 70) for m in (10, 14)]
    cases += [(identity_outcomes, [(n, 1), (n, 3)], 6) for n in (30, 100)]
    cases += [(closeness_outcomes, [(n, 2)], m) for n in (45, 60, 200) for m in (10, 16)]
    for outcomes, levels, samples in cases:
        rate = false_alarm_rate(outcomes(levels, samples), DELTA, negligible=1e-5)
        print(outcomes.__name__, levels, samples, f"{rate:.5f} of {DELTA}", flush=True)


if __name__ == "__main__":
    main()
