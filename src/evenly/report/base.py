"""What every answer can do: print itself, show in a notebook and, for most, be drawn."""

import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from evenly.core import words
from evenly.core.settings import Settings
from evenly.core.verdict import Verdict
from evenly.report import markup

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Row = tuple[str, str]
_WIDTH = 100


@dataclass(frozen=True)
class Panel:
    title: str
    caption: str
    draw: Callable[["Axes"], None]
    height: float = 3.1
    alarming: bool = False
    """Whether it shows something that chance does not allow."""


class Report(ABC):
    @abstractmethod
    def headline(self) -> str:
        """One sentence. In a test's report it follows the verdict."""

    def rows(self) -> Iterator[Row]:
        """The rest of the report, as (heading, text)."""
        return iter(())

    def title(self, separator: str = ": ") -> str:
        return self.headline()

    def title_html(self) -> str:
        return markup.headline(self.headline())

    def details_html(self) -> str:
        return markup.rows(self.rows())

    def __str__(self) -> str:
        lines = [words.printable(self.title("  "))]
        for heading, text in self.rows():
            lines += textwrap.wrap(
                words.printable(text),
                _WIDTH,
                initial_indent=f"  {heading:<12} ",
                subsequent_indent=" " * 15,
                break_on_hyphens=False,
            )
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return markup.for_notebook(self.title_html(), self.details_html())


class Drawable(Report):
    settings: Settings

    @abstractmethod
    def panels(self) -> list[Panel]:
        """The most telling first. Import them inside this method, since they load matplotlib."""


class Judged(Drawable):
    """An answer with a verdict. It is true only for a pass."""

    verdict: Verdict

    @property
    def passed(self) -> bool:
        return self.verdict is Verdict.PASS

    def __bool__(self) -> bool:
        # Without this, `assert result` would accept every verdict.
        return self.passed

    def title(self, separator: str = ": ") -> str:
        return markup.in_capitals(self.verdict) + separator + self.headline()

    def title_html(self) -> str:
        return markup.headline(self.headline(), self.verdict)
