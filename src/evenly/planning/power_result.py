"""What `power` returns."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from evenly.core import words
from evenly.core.settings import Settings
from evenly.planning.error_rates import ErrorRates, Measured
from evenly.report import markup
from evenly.report.base import Drawable, Panel
from evenly.report.result import json_value


@dataclass(frozen=True)
class MethodPower:
    method: str
    samples_needed: int | None
    """It is None if no size suffices."""
    samples: int | None = None
    """The size at which the error rates hold."""
    false_alarm: float | None = None
    miss: float | None = None
    balanced: float | None = None
    """Both errors, if the threshold were set to make them equal."""
    measured_false_alarm: Measured | None = None
    measured_miss: Measured | None = None


@dataclass(frozen=True)
class PowerTable(Drawable):
    """The methods side by side."""

    domain_size: int
    settings: Settings
    level: float
    """The part of delta that a method spends on failing a source."""
    methods: dict[str, MethodPower]
    lower_bound: int | None
    """Paninski's: no test does with fewer samples."""
    samples: int | None = None
    runs: int = 0

    def miss_at(self, method: str, samples: int) -> float:
        """A point of a method's curve: the chance that the worst far source does not fail."""
        return ErrorRates(method, self.domain_size, samples, self.settings.epsilon, self.level).miss

    def to_dict(self) -> dict[str, Any]:
        return {
            "domain_size": self.domain_size,
            "epsilon": self.settings.epsilon,
            "delta": self.settings.delta,
            "power": 1 - self.settings.miss,
            "lower_bound": self.lower_bound,
            "runs": self.runs,
            "methods": [json_value(vars(row)) for row in self.methods.values()],
        }

    def headline(self) -> str:
        return (
            f"Testers on {words.size(self.domain_size)} values, at epsilon "
            f"{self.settings.epsilon:g} and delta {self.settings.delta:g}"
        )

    def cells(self) -> list[list[str]]:
        """The table, headings first."""
        fields = ["method", "samples_needed"]
        for rate in ("false_alarm", "miss"):
            fields += [rate, f"measured_{rate}"] if self.runs else [rate]
        fields += ["balanced"] if self.samples else []
        headings = ["measured" if "measured" in name else name.replace("_", " ") for name in fields]
        rows = [[_cell(vars(row)[name]) for name in fields] for row in self.methods.values()]
        return [headings, *rows]

    def notes(self) -> Iterator[str]:
        if self.lower_bound is not None:
            bound = words.counted(self.lower_bound, "sample")
            yield f"Paninski's lower bound: no test does with fewer than {bound}."
        size = words.counted(self.samples, "sample") if self.samples else "each method's own size"
        yield f"Rates are at {size}. A miss is the worst far source not failing."
        yield "The miss rate of singletons and both rates of learning are upper bounds."
        if any(row.samples_needed is None for row in self.methods.values()):
            yield "A method with no size needs a sparser sample than this epsilon allows."
        if self.runs:
            yield f"Measured in {self.runs:,} runs, with 95% intervals, where feasible."

    def __str__(self) -> str:
        table = self.cells()
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = [
            "  ".join(["", name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])])
            for name, *figures in table
        ]
        return "\n".join([self.headline(), *lines, *self.notes()])

    def details_html(self) -> str:
        return markup.figures(self.cells()) + markup.notes(self.notes())

    def panels(self) -> list[Panel]:
        from evenly.planning.panels import curves_panel, sizes_panel

        needs = {name: row.samples_needed for name, row in self.methods.items()}
        curves = curves_panel(needs, self.miss_at, self.settings, self.samples)
        return [curves, sizes_panel(needs, self.lower_bound)]


def _cell(value: object) -> str:
    match value:
        case Measured(rate, low, high):
            return f"{rate:.2g} ({low:.2g} to {high:.2g})"
        case int():
            return words.number(value)
        case float():
            return f"{value:.2g}"
    return str(value or "-")
