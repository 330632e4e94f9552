"""Tells the counts that pandas, Polars and Arrow make from samples that look like them."""

from typing import Any

import numpy as np

from evenly.core.batch import Batch
from evenly.core.errors import InputError
from evenly.counting.rows import select
from evenly.domains.base import CodedDomain, Domain
from evenly.inputs import frames
from evenly.inputs.missing import REFUSE, Rules
from evenly.inputs.roles import Roles

_NAMES = ("count", "proportion")
_PROBED_LABELS = 16
_FEW_ROWS = 32
_SHARES = (
    "the Series holds shares, which do not say how many samples there were. If it came from "
    "value_counts, leave out normalize=True; if its values are the samples, pass series.to_numpy()"
)
_EITHER = (
    "the Series could hold counts or samples. If it says how often each label of its index was "
    "seen, pass evenly.Counts(series); if its values are the samples, pass series.to_numpy()"
)


def labelled_numbers(data: Any) -> tuple[list[Any], Any] | None:
    """The label columns and the numbers of a pandas Series, or of any library's value_counts."""
    library = frames.library_of(data)
    if _is_series(data):
        return list(map(data.index.get_level_values, range(data.index.nlevels))), data
    if library == "polars" and str(getattr(data, "dtype", "")).startswith("Struct"):
        data = data.struct.unnest()
    if library == "pyarrow" and str(getattr(data, "type", "")).startswith("struct"):
        is_counts = [field.name for field in data.type] == ["values", "counts"]
        return ([data.flatten()[0]], data.flatten()[1]) if is_counts else None
    names = frames.column_names(data) if library in frames.LIBRARIES else None
    if names and len(names) == 2 and names[1] in ("count", "counts", "proportion"):
        return [data[names[0]]], data[names[1]]
    return None


def counts_batch(labels: list[Any], numbers: Any, rules: Rules = REFUSE) -> Batch:
    return frames.batch_of(Roles(tuple(labels), counts=(numbers,)), _entry_place, rules)


def _entry_place(row: int) -> str:
    return f"entry {row + 1} of the counts"


def as_counts(data: Any, domain: Domain | None, rules: Rules) -> Batch | None:
    """None if the data are samples. Data that could be either are refused."""
    if frames.library_of(data) == "pandas" and getattr(data, "shape", ())[1:] == (1,):
        data = data.iloc[:, 0]
    _refuse_unreadable_counts(data)
    if not (found := labelled_numbers(data)):
        return None
    if _is_series(data):
        return counts_batch(*found, rules) if _holds_counts(data, found[0], domain) else None
    if getattr(found[1], "name", None) == "proportion":
        raise InputError(
            "the table holds shares, which do not say how many samples there were. If it came "
            "from value_counts, leave out normalize=True; if not, name the samples with column="
        )
    return counts_batch(*found, rules)


def _refuse_unreadable_counts(data: Any) -> None:
    is_lazy_series = frames.library_of(data).startswith("dask") and hasattr(data, "value_counts")
    if is_lazy_series and data.ndim == 1 and data.name in _NAMES and data.index.name is not None:
        raise InputError(
            "the Dask Series could hold counts or samples. If it came from value_counts, pass the "
            "column itself; if its values are the samples, pass series.reset_index(drop=True)"
        )
    # As numpy.unique gives them with return_counts.
    if not (isinstance(data, tuple) and list(map(type, data[:3])) == [np.ndarray] * 2):
        return
    values, counts = data
    if counts.shape == values.shape[:1] and counts.dtype.kind == "i" and (counts > 0).all():
        raise InputError(
            "the two arrays could be values with their counts, or two samples. For the first, pass "
            "dict(zip(values, counts)); for the second, pass numpy.stack(arrays)"
        )


def _is_series(data: Any) -> bool:
    return frames.library_of(data) == "pandas" and hasattr(data, "keys") and data.ndim == 1


def _holds_counts(series: Any, labels: list[Any], domain: Domain | None) -> bool:
    index = series.index
    # Filtering and shuffling leave row numbers, which are integers with no name.
    labelled = index.dtype.kind not in "iu" or index.name is not None
    if not labelled and type(index).__name__ == "RangeIndex":
        return False
    if series.dtype.kind not in "iuf" or not len(series):
        return False
    named_so = series.name in _NAMES
    if not (labelled or named_so or _is_like_group_sizes(series)):
        return False
    if series.hasnans or series.min() < 0 or not index.is_unique:
        return False
    if series.dtype.kind == "f" and (series.name == "proportion" or (series % 1 != 0).any()):
        if np.isclose(series.sum(), [1, 100], rtol=1e-3).any() or series.name == "proportion":
            raise InputError(_SHARES)
        return False
    if named_so and (labelled or series.is_monotonic_decreasing):
        return True
    if isinstance(domain, CodedDomain):
        keys = frames.batch_of(Roles(tuple(labels)), _entry_place, REFUSE)
        values_fit = _fits(domain, frames.batch_of(Roles((series,)), _entry_place, REFUSE))
        if not values_fit and _fits(domain, keys):
            return True
        # One stray label is a fault in the counts, and no sign that they are samples.
        probed = np.arange(min(len(keys), _PROBED_LABELS))[:, None]
        if values_fit and not any(_fits(domain, select(keys, row)) for row in probed):
            return False
    if domain and len(series) > 2 * domain.size:
        return False
    raise InputError(_EITHER)


def _is_like_group_sizes(series: Any) -> bool:
    """Whether, under integers with no name, it is more like counts than like a filtered column."""
    # A column has a name. Counts have none, unless they come from value_counts, and descend.
    if series.name is not None and not series.is_monotonic_decreasing:
        return False
    if series.dtype.kind == "f" or series.hasnans or series.min() < 1:
        return False
    index, sizes = series.index, series.to_numpy()
    gaps = int(index.max()) - int(index.min()) + 1 - len(index)
    # A filter that leaves no gap leaves a RangeIndex.
    is_grouped = series.name is None and index.is_monotonic_increasing and len(sizes) > 1
    if is_grouped and (not gaps or len(sizes) < _FEW_ROWS < sizes.min()):
        return True
    # Where some values never came up, many came up once, and few as often as the commonest.
    singles, commonest = int(np.sum(sizes == 1)), int(np.sum(sizes == sizes.max()))
    return bool(singles == len(sizes) > _FEW_ROWS or singles >= max(4 * commonest, min(gaps, 10)))


def _fits(domain: CodedDomain, batch: Batch) -> bool:
    try:
        domain.encode(batch)
    except InputError:
        return False
    return True
