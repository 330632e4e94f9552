"""The order checks' state, and what they found, as JSON and arrays."""

from dataclasses import asdict
from typing import Any

from evenly.core.verdict import Finding
from evenly.live.order import OrderChoice
from evenly.live.run import SequentialRun
from evenly.order.check import Dependence
from evenly.order.signs import Trace

_PLAIN = ("samples", "examined", "is_sorted", "is_over")


def facts_of_order(run: SequentialRun) -> dict[str, Any]:
    order, found = run.order, run.evidence.dependence
    return {name: getattr(order, name) for name in _PLAIN} | {
        "is_doubtful": order.is_doubtful,
        "choice": asdict(order.choice),
        "kept": order.check.arrays() if order.samples and not order.is_over else None,
        "dependence": found and asdict(found),
    }


def resume_order(run: SequentialRun, facts: dict[str, Any]) -> None:
    order = run.order
    order.choice = OrderChoice(**facts["choice"])
    vars(order).update({name: facts[name] for name in _PLAIN})
    if facts["kept"]:
        order.check.restore(facts["kept"])
        order.check.is_doubtful = bool(facts.get("is_doubtful"))
    if found := facts["dependence"]:
        finding = Finding(**found["finding"] | {"labels": tuple(found["finding"]["labels"])})
        trace = Trace(**found["trace"] | {"cells": tuple(found["trace"]["cells"])})
        run.resume(dependence=Dependence(finding, trace, found["excused"]))
