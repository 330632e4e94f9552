"""What a check finds, and the e-value that two of them share."""

import math
from dataclasses import dataclass

import numpy as np

from evenly.core.arrays import Array, FloatArray
from evenly.tails.dirichlet import log_factor

_CONCENTRATIONS: FloatArray = np.geomspace(1, 4**9, 10, dtype=np.float64)
SHARED_SEED = "as when workers share a seed"
SCREEN = 4.0
"""Within so many deviations of chance no bound could reject, so none is worked out."""


@dataclass(frozen=True)
class Trace:
    """A picture's data: a line beside what chance gives, or with no `x` a grid of ratios to it."""

    title: str
    x_label: str
    y_label: str
    y: Array
    x: Array | None = None
    expected: float | Array = 1.0
    expected_label: str = "independent draws"
    cells: tuple[str, ...] = ()
    """The names of a grid's rows and columns."""


@dataclass(frozen=True)
class Sign:
    check: str
    surprise: float
    """Minus the logarithm of a p-value that allows for the whole check, and for any stopping."""
    text: str
    observed: float
    expected: float
    trace: Trace


def places_back(lag: int) -> str:
    return "before" if lag == 1 else f"{lag} places back"


def suspects(pearson: FloatArray, freedom: int, screen: float = SCREEN) -> list[int]:
    """Which of these values of Pearson's statistic are worth an e-value."""
    usual = freedom + screen * math.sqrt(2 * freedom) + 12
    return list((pearson > usual).nonzero()[0].tolist())


def inverse_shares(counts: FloatArray) -> tuple[FloatArray, int]:
    """The weights of the cells in Pearson's statistic, and the number of cells seen."""
    return counts.sum() / np.maximum(counts, 1), int(np.count_nonzero(counts))


def log_evalue(table: FloatArray, chances: FloatArray) -> float:
    """How much better the contexts, a row each, predict the cells than any independent source."""
    table = table[table.any(axis=1)]
    factors = log_factor(table, chances, table.sum(axis=1), _CONCENTRATIONS[:, None]).sum(axis=1)
    return log_mean(factors) - best_fit_gain(table.sum(axis=0), chances)


def best_fit_gain(counts: Array, chances: float | FloatArray) -> float:
    """The log-likelihood that the best independent source gains on these chances."""
    return float(counts @ np.log(np.maximum(counts, 1) / (counts.sum() * chances)))


def log_mean(logs: FloatArray) -> float:
    return float(np.logaddexp.reduce(logs)) - math.log(len(logs))


def any_length(samples: int) -> float:
    """What a bound for one length pays to hold for all: 1/(n log^2 n) sums to under 1 from 4 on."""
    return math.log(samples * math.log(samples) ** 2) if samples >= 4 else math.inf


def expected_in(table: FloatArray) -> FloatArray:
    expected: FloatArray = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    return expected


def oddest_cell(table: FloatArray) -> tuple[int, int]:
    """The row and column that most exceed what their totals give."""
    expected = expected_in(table)
    row, column = divmod(int(((table - expected) / np.sqrt(expected + 1)).argmax()), table.shape[1])
    return row, column


def shares_of(table: FloatArray, row: int, column: int) -> tuple[float, float]:
    """The column's share in this row, and in all."""
    share = table[row, column] / max(table[row].sum(), 1)
    return float(share), float(table[:, column].sum() / table.sum())
