"""Which views each domain brings."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from evenly.core import words
from evenly.core.arrays import Array, IntArray
from evenly.core.errors import InputError
from evenly.core.survey import EXTREME_VALUES
from evenly.domains.base import CodedDomain, Domain
from evenly.domains.floats import Floats
from evenly.domains.integers import Integers
from evenly.domains.labels import Labels
from evenly.domains.orderings import Draws, Permutations
from evenly.domains.text.symbols import SymbolDomain
from evenly.domains.tuples import Tuples
from evenly.views import distance
from evenly.views.builtin.draws import DrawViews
from evenly.views.builtin.integers import (
    DieViews,
    IntegerViews,
    SmallIntegerViews,
    WideIntegerViews,
)
from evenly.views.builtin.listed import ListedViews
from evenly.views.builtin.numbers.wording import NumberWording
from evenly.views.builtin.orderings import OrderingViews
from evenly.views.builtin.runs import RunViews
from evenly.views.builtin.symbols import SymbolViews
from evenly.views.builtin.values import MOST_FACES, MOST_TABULATED, ValueViews
from evenly.views.check import Check
from evenly.views.custom import CustomViews, View
from evenly.views.family import Coverage, Tables, ViewFamily
from evenly.views.intervals.places import value_order
from evenly.views.intervals.views import FEW_ORDERED


@dataclass(frozen=True, eq=False)
class Views:
    """All the families of views on one domain."""

    domain: Domain
    families: tuple[ViewFamily, ...] = ()
    single_values: bool = False
    """Whether the fullest and emptiest values are tested."""

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The views in words, such as "single bits"."""
        own = ("single values",) if self.single_values else ()
        return (*own, *(name for family in self.families for name in family.names))

    def __len__(self) -> int:
        return len(self.names)

    @property
    def names_values(self) -> bool:
        """Whether the survey must keep labels. A few values are named even with no views."""
        return bool(self.single_values or self.families) or self.domain.size <= EXTREME_VALUES

    @cached_property
    def coverage(self) -> Coverage:
        covers = [family.coverage for family in self.families if family.coverage.words]
        return Coverage(
            " and ".join(coverage.words for coverage in covers),
            sum(coverage.distributions for coverage in covers),
            max((coverage.cells for coverage in covers), default=0),
        )

    @property
    def covered(self) -> str:
        """What a pass with scope="views" vouches for, or "" if it has nothing to vouch for."""
        return self.coverage.words

    def samples_needed(self, epsilon: float, level: float, miss: float) -> int:
        """How many samples always settle scope="views". Something must be covered."""
        # With this many, a sample that the views do not reject has every bound below epsilon.
        bound = distance.unrejected(self.coverage, 1, level) + distance.margin(1, miss)
        return math.floor((bound / epsilon) ** 2) + 1

    def count(self, codes: Array, counts: IntArray | None = None) -> Tables:
        tables: Tables = {}
        for family in self.families:
            tables |= family.count(codes, counts)
        return tables

    def checks(self, tables: Mapping[str, IntArray], samples: int) -> list[Check]:
        """Those of the families, which leaves out single values."""
        checks = (check for family in self.families for check in family.checks(tables, samples))
        # A table that pools positions may overflow. A covered cell counts a sample at most once.
        return [check for check in checks if check.covers or check.trials < 2**63]


def views_of(domain: Domain, extra: Iterable[View] = ()) -> Views:
    """The domain's own views, then the user's."""
    views = _own_views(domain, domain.labels if isinstance(domain, Labels) else ())
    for number, view in enumerate(extra):
        if not isinstance(view, View):
            raise InputError(f"views takes evenly.View objects, not {words.label(view)}")
        coded = domain if isinstance(domain, CodedDomain) else None
        family = CustomViews(f"view {number}", view, coded)
        views = replace(views, families=(*views.families, family))
    return views


def no_views(domain: Domain) -> Views:
    return Views(domain)


@lru_cache(64)
def _own_views(domain: Domain, _spelling: tuple[object, ...]) -> Views:
    """Equal domains may spell a label differently, as "7" and 7, and findings quote it."""
    if domain.size <= 2:
        return no_views(domain)
    family = _family(domain)
    return Views(domain, (family,) if family else (), single_values=True)


def _family(domain: Domain) -> ViewFamily | None:
    match domain:
        case Integers() | Floats() if domain.size <= MOST_FACES:
            return DieViews(domain)
        case Integers() | Floats() if domain.size <= MOST_TABULATED:
            return SmallIntegerViews(domain)
        case Integers() if domain.size > 2**64:
            return WideIntegerViews(domain)
        case Integers() | Floats():
            return IntegerViews(domain.size, NumberWording(domain))
        case Labels() if domain.size > FEW_ORDERED and (order := value_order(domain.labels)):
            return ListedViews(domain, order)
        case Labels() if domain.size <= MOST_TABULATED:
            return ValueViews(domain)
        case SymbolDomain():
            return SymbolViews(domain)
        case Permutations():
            return OrderingViews(domain)
        case Draws():
            return DrawViews(domain)
        case Tuples() if domain.length > 1:
            return RunViews(domain, _family(domain.base))
    return None
