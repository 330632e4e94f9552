"""What a run tests against, as JSON and arrays: a domain with any views, weights, or a law."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from evenly.core import words
from evenly.core.errors import InputError
from evenly.core.settings import Settings
from evenly.domains.base import Domain
from evenly.domains.first_digits import FirstDigits
from evenly.domains.floats import Floats
from evenly.domains.integers import Integers
from evenly.domains.labels import Labels
from evenly.domains.orderings import Draws, Permutations
from evenly.domains.reals import Reals
from evenly.domains.size import Size
from evenly.domains.text.tokens import EncodedBytes, Tokens
from evenly.domains.text.uuids import RandomUuids
from evenly.live.on_law import OnLaw
from evenly.live.run import SequentialRun
from evenly.live.start import start_run
from evenly.live.storage.own_labels import OwnLabels
from evenly.live.uniform import Uniform
from evenly.live.weighted import Weighted
from evenly.questions.identity.weights import Weights
from evenly.questions.laws.law import Law
from evenly.questions.laws.partition import Partition
from evenly.questions.laws.precision import UNROUNDED, Precision
from evenly.views.custom import View

State = dict[str, Any]

_DOMAINS: dict[str, Any] = {
    "size": Size,
    "range": lambda *ends: Integers(range(*ends)),
    "labels": lambda *labels: Labels(labels),
    "floats": Floats,
    "reals": lambda *ends: Reals(*map(float, ends)),
    "first digits": FirstDigits,
    "tokens": Tokens,
    "bytes": EncodedBytes,
    "uuid4": RandomUuids,
    "permutations": lambda pool: Permutations(_items(_domain_from(pool))),
    "draws": lambda drawn, pool: Draws(drawn, _items(_domain_from(pool))),
}


def description_of(domain: Domain) -> tuple[Any, ...]:
    """Its kind and then its arguments."""
    match domain:
        case Size():
            return "size", domain.n
        case FirstDigits():
            return ("first digits",)
        case Reals():
            return "reals", repr(domain.low), repr(domain.high)
        case Integers():
            return "range", domain.values.start, domain.values.stop, domain.values.step
        case Labels():
            return "labels", *domain.labels
        case Floats():
            return "floats", domain.bits
        case Tokens():
            return "tokens", domain.name or tuple(domain.alphabet), domain.length, domain.prefix
        case EncodedBytes():
            return "bytes", domain.n, domain.encoding, domain.prefix
        case RandomUuids():
            return "uuid4", domain.prefix
        case Permutations():
            return "permutations", description_of(domain.pool)
        case Draws():
            return "draws", domain.drawn, description_of(domain.pool)
    raise InputError(f"a monitor on {domain} cannot be stored")


def facts_of(hypothesis: Uniform | Weighted, labels: OwnLabels) -> State:
    facts = {"domain": labels.to_json(description_of(hypothesis.values))}
    if isinstance(hypothesis, OnLaw):
        # As cells and their chances, so that loading needs neither SciPy nor any code.
        facts["law"] = {
            "name": hypothesis.law.name,
            "types": {kind: _cells_of(each) for kind, each in hypothesis.law.by_type.items()},
            "shared": _cells_of(hypothesis.shared),
            "counts": hypothesis.found.counts,
            "precision": asdict(hypothesis.found.precision),
        }
    elif isinstance(hypothesis, Weighted):
        weights = hypothesis.weights
        ends = (weights.listed.start, weights.listed.stop) if weights.listed else None
        facts["weights"] = {
            "chances": weights.probabilities,
            "total": weights.total,
            "lumped": weights.reference.lumped,
            "listed": labels.to_json(ends),
        }
    else:
        facts |= {"scope": hypothesis.scope, "allow_even": hypothesis.allow_even}
        facts["views"] = [
            {"name": view.name, "cells": labels.to_json(view.cells), "chances": view.chances}
            | {"counts": table}
            for view, table in zip(hypothesis.own_views, hypothesis.own_view_counts(), strict=True)
        ]
    return facts


def new_run(state: State, labels: OwnLabels, views: Sequence[View]) -> SequentialRun:
    """One that has yet to be given the stored counts."""
    settings, domain = (
        Settings(**state["settings"]),
        _domain_from(labels.from_json(state["domain"])),
    )
    views = _as_stored(views, state.get("views", []), labels)
    if facts := state.get("law"):
        by_type = {kind: Partition(domain, **each) for kind, each in facts["types"].items()}
        law = Law(facts["name"], by_type)
        law.shared = Partition(domain, **facts["shared"])
        run = start_run(None, Weights(law), settings)
        assert isinstance(run.hypothesis, OnLaw)
        run.hypothesis.found.counts += facts["counts"]
        run.hypothesis.found.precision = _precision_from(facts["precision"])
        return run
    if facts := state.get("weights"):
        listed = range(*labels.from_json(facts["listed"])) if facts["listed"] else None
        weights = Weights.restored(
            domain, facts["chances"], facts["total"], facts["lumped"], listed
        )
        return start_run(None, weights, settings)
    return start_run(domain, None, settings, state["scope"], state["allow_even"], views)


def views_from(
    state: State, labels: OwnLabels, functions: Iterable[Callable[[Any], Any]]
) -> Iterator[View]:
    for view, function in zip(state.get("views", []), functions, strict=True):
        cells = zip(labels.from_json(view["cells"]), view["chances"].tolist(), strict=True)
        yield View(view["name"], function, dict(cells))


def check_same(stored: SequentialRun, given: SequentialRun) -> None:
    """Under a bare size, a domain that lists labels only supplies them."""
    one, other = stored.hypothesis, given.hypothesis
    if isinstance(one.values, Size) and not isinstance(other.values, Size):
        same = isinstance(other, Uniform)
    else:
        same = one.values == other.values and type(one) is type(other)
    if not same:
        tested = f"uniform on {one.values}" if one.plan.domain else f"weights on {one.values}"
        raise InputError(f"it tests against {tested}, which is not what was given")
    if not isinstance(one, Weighted) or not isinstance(other, Weighted):
        return
    laws = [each.weights.law.shared.cuts for each in (one, other) if each.weights.law]
    if not _alike(one.weights.probabilities, other.weights.probabilities) or (
        laws and not _alike(*laws)
    ):
        raise InputError(f"it tests against {one.weights!r}, which is not what was given")


def _as_stored(views: Sequence[View], stored: list[State], labels: OwnLabels) -> list[View]:
    """The given views in the stored order."""
    names = [view["name"] for view in stored]
    if sorted(view.name for view in views) != sorted(names):
        wanted = f"give {', '.join(map(words.label, names))} again" if names else "give none"
        raise InputError(f"its views must be those that it was made with: {wanted} as views=")
    ordered = list(views)
    if [view.name for view in views] != names:  # Two may have one name.
        ordered.sort(key=lambda view: names.index(view.name))
    for view, facts in zip(ordered, stored, strict=True):
        same_cells = view.cells == labels.from_json(facts["cells"])
        if not same_cells or not _alike(view.chances, facts["chances"]):
            raise InputError(f"the view {words.label(view.name)} had other cells or weights")
    return ordered


def _alike(chances: Any, others: Any) -> bool:
    return len(chances) == len(others) and bool(np.allclose(chances, others, rtol=1e-9, atol=0))


def _domain_from(description: tuple[Any, ...]) -> Any:
    return _DOMAINS[description[0]](*description[1:])


def _items(pool: Integers | Labels) -> Any:
    return pool.values if isinstance(pool, Integers) else pool.labels


def _precision_from(facts: State) -> Precision:
    if "singles" not in facts:
        return Precision(**facts)
    # These files counted no further than 10 decimals and 11 digits.
    bits = 16 if facts["halves"] else 32 if facts["singles"] else 64
    decimals = facts["decimals"] if facts["decimals"] <= 10 else UNROUNDED.decimals
    digits = facts["digits"] if facts["digits"] <= 11 else UNROUNDED.digits
    printed = min(bits, 32) if digits <= 9 else bits
    return Precision(facts["bits"], bits, printed, min(decimals, 24), decimals, digits)


def _cells_of(partition: Partition) -> State:
    return {"cuts": partition.cuts, "chances": partition.chances, "points": partition.points}
