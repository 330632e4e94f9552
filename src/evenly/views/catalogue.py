"""Which views each domain brings."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from evenly.core import words
from evenly.core.errors import InputError
from evenly.domains.base import CodedDomain, Domain
from evenly.domains.floats import Floats
from evenly.domains.integers import Integers
from evenly.domains.labels import Labels
from evenly.domains.orderings import Draws, Permutations
from evenly.domains.symbols import SymbolDomain
from evenly.domains.tuples import Tuples
from evenly.views.builtin.draws import DrawViews
from evenly.views.builtin.integers import IntegerViews, WideIntegerViews
from evenly.views.builtin.listed import ListedViews
from evenly.views.builtin.orderings import OrderingViews
from evenly.views.builtin.runs import RunViews
from evenly.views.builtin.symbols import SymbolViews
from evenly.views.builtin.values import MOST_FACES, MOST_TABULATED, DieViews, ValueViews
from evenly.views.custom import CustomViews, View
from evenly.views.examination import Views
from evenly.views.family import ViewFamily
from evenly.views.intervals.places import value_order
from evenly.views.intervals.views import FEW_ORDERED
from evenly.views.numbers.wording import NumberWording


def views_of(domain: Domain, extra: Iterable[View] = ()) -> Views:
    """The domain's own views, then the user's."""
    views = _own_views(domain, domain.labels if isinstance(domain, Labels) else ())
    for number, view in enumerate(extra):
        if not isinstance(view, View):
            raise InputError(f"views takes evenly.View objects, not {words.label(view)}")
        coded = domain if isinstance(domain, CodedDomain) else None
        family = CustomViews(f"view {number}", view, coded)
        views = replace(views, families=(*views.families, family), only_subsets=False)
    return views


def no_views(domain: Domain) -> Views:
    return Views(domain)


@lru_cache(64)
def _own_views(domain: Domain, _spelling: tuple[object, ...]) -> Views:
    """Equal domains may spell a label differently, as "7" and 7, and findings quote it."""
    if domain.size <= 2:
        return no_views(domain)
    family = _family(domain)
    families = [family] if family else []
    if isinstance(family, IntegerViews) and domain.size <= MOST_TABULATED:
        families.append(ValueViews(family.wording.domain, covers=False))
    only_subsets = domain.size <= MOST_FACES and isinstance(family, ValueViews | None)
    return Views(domain, tuple(families), single_values=True, only_subsets=only_subsets)


def _family(domain: Domain) -> ViewFamily | None:
    match domain:
        case Integers() | Floats() if domain.size <= MOST_FACES:
            return DieViews(domain)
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
