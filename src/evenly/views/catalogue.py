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
from evenly.views.custom import CustomLens, View
from evenly.views.draws import DrawLens
from evenly.views.examination import Views
from evenly.views.lens import Lens
from evenly.views.numbers import MOST_FACES, DieLens, ValueLens, WideLens, WordLens
from evenly.views.orderings import OrderingLens
from evenly.views.runs import RunLens
from evenly.views.symbols import SymbolLens
from evenly.views.wording import NumberWording

_MOST_TABULATED = 4096


def views_of(domain: Domain, extra: Iterable[View] = ()) -> Views:
    """The domain's own views, then the user's."""
    views = _own_views(domain, getattr(domain, "labels", ()))
    for number, view in enumerate(extra):
        if not isinstance(view, View):
            raise InputError(f"views takes evenly.View objects, not {words.label(view)}")
        coded = domain if isinstance(domain, CodedDomain) else None
        lens = CustomLens(f"view {number}", view, coded)
        views = replace(views, lenses=(*views.lenses, lens), only_subsets=False)
    return views


def no_views(domain: Domain) -> Views:
    return Views(domain)


@lru_cache(64)
def _own_views(domain: Domain, _spelling: tuple[object, ...]) -> Views:
    """Equal domains may spell a label differently, as "7" and 7, and findings quote it."""
    if domain.size <= 2:
        return no_views(domain)
    lens = _lens(domain)
    lenses = [lens] if lens else []
    if isinstance(lens, WordLens) and domain.size <= _MOST_TABULATED:
        lenses.append(ValueLens(lens.wording.domain, covers=False))
    only_subsets = domain.size <= MOST_FACES and isinstance(lens, ValueLens | None)
    return Views(domain, tuple(lenses), single_values=True, only_subsets=only_subsets)


def _lens(domain: Domain) -> Lens | None:
    match domain:
        case Integers() | Floats() if domain.size <= MOST_FACES:
            return DieLens(domain)
        case Integers() if domain.size > 2**64:
            return WideLens(domain)
        case Integers() | Floats():
            return WordLens(domain.size, NumberWording(domain))
        case Labels() if domain.size <= _MOST_TABULATED:
            return ValueLens(domain)
        case SymbolDomain():
            return SymbolLens(domain)
        case Permutations():
            return OrderingLens(domain)
        case Draws():
            return DrawLens(domain)
        case Tuples() if domain.length > 1:
            return RunLens(domain, _lens(domain.base))
    return None
