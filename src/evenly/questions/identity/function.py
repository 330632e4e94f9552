"""Does a sample match given weights?"""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from evenly.core.settings import DELTA, EPSILON, Settings
from evenly.inputs.coerce import as_source
from evenly.inputs.source import Source
from evenly.order.stored import OrderReader
from evenly.questions.first_line import refuse_header
from evenly.questions.identity.against_law import LawIdentityResult
from evenly.questions.identity.equal_weights import EqualWeightsResult
from evenly.questions.identity.per_draw import against_rows, rows_of_weights
from evenly.questions.identity.result import IdentityResult
from evenly.questions.identity.weights import Positions, as_weights
from evenly.questions.laws.evidence import LawEvidence
from evenly.questions.laws.summary import binned
from evenly.questions.tables.by import each_group, refuse_order
from evenly.questions.tables.result import PartsResult

_OfOneSample = IdentityResult | EqualWeightsResult | LawIdentityResult


def identity(
    samples: Any,
    weights: Any,
    *,
    epsilon: float = EPSILON,
    delta: float = DELTA,
    power: float | None = None,
    tolerance: float | None = None,
    order: bool | None = None,
    rng: int | np.random.Generator | None = None,
    column: Hashable | Sequence[Hashable] | None = None,
    count_column: Hashable | None = None,
    unit: Hashable | None = None,
    by: Hashable | Sequence[Hashable] | None = None,
    missing: str | None = None,
    mixed: str = "refuse",
) -> _OfOneSample | PartsResult:
    """Test whether samples come from the distribution that the weights give.

    Equal weights get the verdict of `uniformity(..., allow_even=True)`, with the same fields as
    any other weights.

    Args:
        samples: Values or counts, in any form that `uniformity` takes.
        weights: A mapping, an array for 0..n-1, a file, a SciPy distribution, `Benford` or
            `Weights`; or a 2-D array whose row i holds the weights of draw i. They are
            normalised, and must list every value that occurs.
        epsilon: The total variation distance that a pass rules out.
        delta: Bounds the chance that a correct source fails, and that a far one passes.
        power: Sets the second of those alone, to 1 - power.
        tolerance: Fail only a distance shown to exceed this.
        order: Check that the samples are independent. It is off by default, since splits are
            often balanced on purpose.
        rng: A seed or a NumPy generator, for weights for each draw. By default a hash of the data.
        column: Of a frame: the column of values, or several that make one value.
        count_column: Of a frame: how often each row was seen.
        unit: Of a frame: users or keys, each of which then counts once.
        by: Of a frame: one or more columns that make groups. Each is tested, under one delta.
        missing: "refuse", "value" (one more label, None) or "drop". By default a missing value is
            refused, but makes a group.
        mixed: "refuse", or "drop" to leave out the units that are seen with two values.

    >>> identity({"a": 5040, "b": 2990, "c": 1970}, {"a": 5, "b": 3, "c": 2}).passed
    True
    """
    settings = Settings.checked(epsilon, delta, power, tolerance)
    if (rows := rows_of_weights(weights)) is not None:
        draws = as_source(samples, column, count_column, unit, by=by, missing=missing, mixed=mixed)
        return against_rows(draws, rows, settings, order, rng)
    prepared = as_weights(weights)
    law = prepared.law and prepared.law.resolving(settings.epsilon)
    source = as_source(
        samples, column, count_column, unit, prepared.domain, by=by, missing=missing, mixed=mixed
    )
    positions, chances = Positions(prepared), prepared.probabilities

    def test(source: Source, settings: Settings) -> _OfOneSample:
        reader = OrderReader(source, positions, order, False, chances)
        result: _OfOneSample
        if law:
            evidence = LawEvidence(law, binned(reader, law), settings)
            result = LawIdentityResult(evidence, prepared, reader.reading)
        elif prepared.are_equal:
            result = EqualWeightsResult(reader, prepared, settings)
            refuse_header(result, prepared.domain, result.survey.missed)
        else:
            counts = prepared.count(reader)
            result = IdentityResult(counts, prepared, settings, reader.reading)
            refuse_header(result, prepared.domain, lambda _: prepared.missed_first(counts))
        return result.with_order(reader.outcome(settings))

    if not source.grouping:
        return test(source, settings)
    refuse_order(order)
    claims = "the samples match the weights", "the samples do not match the weights"
    return each_group(test, source, settings, prepared.domain, claims)
