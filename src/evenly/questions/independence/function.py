"""Are two columns independent?"""

from collections.abc import Hashable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from typing import Any

from evenly.core.errors import InputError
from evenly.core.settings import DELTA, EPSILON, Settings
from evenly.inputs.coerce import as_source
from evenly.inputs.frames import library_of
from evenly.inputs.roles import wanted_roles
from evenly.inputs.source import Source
from evenly.inputs.tables import names_in
from evenly.questions.closeness.views import check_scope
from evenly.questions.independence.reading import TWO_COLUMNS, joint_of
from evenly.questions.independence.result import IndependenceResult


def independence(
    first: Any,
    second: Any = None,
    *,
    epsilon: float = EPSILON,
    delta: float = DELTA,
    power: float | None = None,
    tolerance: float | None = None,
    scope: str | None = None,
    column: Sequence[Hashable] | None = None,
    count_column: Hashable | None = None,
    unit: Hashable | None = None,
    missing: str | None = None,
    mixed: str = "refuse",
) -> IndependenceResult:
    """Test whether two columns are independent. Their rows must be independent of each other.

    Args:
        first: One column; or, alone, a frame, a file, pairs, or counts of pairs.
        second: The other column, of the same length.
        epsilon: The total variation distance from the product of the margins that a pass rules out.
        delta: Bounds the chance that independent columns fail, and that far ones pass.
        power: Sets the second of those alone, to 1 - power.
        tolerance: Fail only a distance shown to exceed this.
        scope: With "views", a column that has an order may pass on its intervals. By default
            floats and timestamps do so, where they do not pass whole.
        column: Of a frame: the two columns.
        count_column: Of a frame: how often each row was seen.
        unit: Of a frame: users or keys, each of which then counts once.
        missing: "refuse" (the default), "value" (one more label, None) or "drop".
        mixed: "refuse", or "drop" to leave out the units that are seen with two pairs of values.

    >>> print(independence(["a", "b"] * 20, ["x", "y"] * 20).verdict)
    fail
    """
    settings = Settings.checked(epsilon, delta, power, tolerance)
    check_scope(scope)
    wanted = wanted_roles(column, count_column, unit)
    names = wanted.values
    if second is not None:
        if any(wanted):
            raise InputError("column, count_column and unit need one frame, not two columns")
        _check_pairing(first, second)
        first, names = {"first": _column(first), "second": _column(second)}, ("first", "second")
    elif not names and not isinstance(first, Mapping):
        names = tuple(name for name in names_in(first) or () if name not in wanted.all)
    if second is None and not any(wanted) and _is_pivoted(first):
        raise InputError(
            "the frame looks like a table of counts, as from crosstab: pass "
            "evenly.Counts(table.stack()), or name two columns of values with column="
        )
    if len(names) not in (0, 2):
        raise InputError(f"{TWO_COLUMNS}. Found {len(names)}")
    if names and unit is None and missing == "value" and not isinstance(first, Source):
        # Only a grouped source keeps missing cells without a Python object for each row.
        source = as_source(first, [names[1]], count_column, by=[names[0]], missing=missing)
    else:
        source = as_source(first, names or None, count_column, unit, missing=missing, mixed=mixed)
    joint, reading = joint_of(source), source.reading
    if second is not None:
        reading = replace(reading, how="", columns=())
    elif source.grouping:
        reading = replace(reading, how="", columns=names)
    return IndependenceResult(joint, settings, scope, reading)


def _is_pivoted(frame: Any) -> bool:
    """Of pandas, whose pivots name both axes."""
    axes = getattr(frame, "axes", ())
    return len(axes) == 2 and all(axis.name is not None for axis in axes)


def _check_pairing(first: Any, second: Any) -> None:
    """Rows are paired by position, so each column must have an order, and the same one."""
    for column in (first, second):
        if isinstance(column, str | Set | Mapping | Source):
            raise InputError(
                f"a {type(column).__name__} cannot be paired with another column: pass two lists "
                "or arrays, or one table with column="
            )
    if library_of(first) == library_of(second) == "pandas" and hasattr(first, "index"):
        ours, theirs = first.index, getattr(second, "index", first.index)
        if len(ours) == len(theirs) and not ours.equals(theirs) and ours.isin(theirs).all():
            raise InputError(
                "the two Series have one index in different orders. To pair them by it, put them "
                "in one frame; to pair them by position, pass each .to_numpy()"
            )


def _column(values: Any) -> Any:
    return list(values) if isinstance(values, Iterator | range) else values
