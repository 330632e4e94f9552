"""When compiled loops are worth the time that numba takes to load."""

import sys

_SMALL = 50_000
_PAYS_FOR_LOADING = 25_000_000
_LONG_INPUT = 4_000_000

_rows_without_numba = 0.0
_long_inputs = 0


def announce_input(rows: int, effort: float = 0.0) -> None:
    """Say that an input is about to be read, so that its first batches can have the kernels too.

    `effort` is as below, where it is known beforehand. Whatever it is, a process that tests a
    second long input will likely test more, so it loads numba then.
    """
    global _long_inputs, _rows_without_numba
    _rows_without_numba += rows * effort
    if rows >= _LONG_INPUT:
        _long_inputs += 1


def worth_compiling(rows: int, effort: float = 1.0) -> bool:
    """Whether to give this many rows to a kernel rather than to NumPy. Both give the same answer.

    numba is loaded once NumPy has been given about as much work, over all calls, as loading costs.
    So a single modest call never waits for it, and no run takes much over twice the best choice.
    `effort` is NumPy's time for a row, where sorting and counting it is 1.
    """
    global _rows_without_numba
    if rows < _SMALL:
        return False
    if _long_inputs > 1 or "numba" in sys.modules:
        return True
    _rows_without_numba += rows * effort
    return _rows_without_numba >= _PAYS_FOR_LOADING
