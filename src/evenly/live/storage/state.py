"""A run as JSON and arrays, and back. Whatever the counts imply is worked out again."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from evenly.core import words
from evenly.core.errors import InputError
from evenly.core.settings import Settings
from evenly.core.verdict import Finding
from evenly.domains.size import Size
from evenly.live.hypothesis import Checkpoint
from evenly.live.martingale import LogEvidence
from evenly.live.on_law import OnLaw
from evenly.live.run import SequentialRun
from evenly.live.schedule import schedule_for
from evenly.live.start import start_run
from evenly.live.storage import counts, description
from evenly.live.storage.change import facts_of_change, resume_change
from evenly.live.storage.law import facts_of_law, law_from, resume_law
from evenly.live.storage.order import facts_of_order, resume_order
from evenly.live.storage.own_labels import OwnLabels
from evenly.live.uniform import Uniform
from evenly.live.weighted import Weighted
from evenly.views.custom import View

FORMAT = 1
State = dict[str, Any]
_PLAIN_EVIDENCE = (
    "least_pvalue",
    "biased",
    "too_even",
    "distance_at_least",
    "decided_at",
    "found_at",
    "described_at",
)


def state_of(run: SequentialRun, labels: OwnLabels) -> State:
    hypothesis, evidence = run.hypothesis, run.evidence
    assert isinstance(hypothesis, Uniform | Weighted)
    state: State = {
        "format": FORMAT,
        "settings": asdict(run.settings),
        "domain": labels.to_json(description.description_of(hypothesis.values)),
        "schedule": labels.to_json((run.schedule.anchor, run.schedule.stride)),
        "samples": hypothesis.profile.samples,
        "counts": list(counts.pieces_of(hypothesis, labels)),
        "evidence": {name: getattr(evidence, name) for name in _PLAIN_EVIDENCE}
        | {"log_evidence": evidence.log_evidence.nats},
        "history": list(map(list, evidence.history)),
        "findings": [facts_of_finding(vars(found), labels) for found in evidence.findings],
        "checkpoint": facts_of_checkpoint(evidence.checkpoint),
        "passed_by": evidence.passed_by and facts_of_checkpoint(evidence.passed_by),
        "order": facts_of_order(run),
        "dropped": run.dropped,
        **facts_of_change(run, labels),
    }
    if isinstance(hypothesis, OnLaw):
        return state | {"law": facts_of_law(hypothesis)}
    if isinstance(hypothesis, Weighted):
        return state | {"weights": description.facts_of_weights(hypothesis.weights, labels)}
    views = [
        {"name": view.name, "cells": labels.to_json(view.cells), "chances": view.chances}
        | {"counts": table}
        for view, table in zip(hypothesis.own_views, hypothesis.own_view_counts(), strict=True)
    ]
    return state | {"scope": hypothesis.scope, "allow_even": hypothesis.allow_even, "views": views}


def facts_of_finding(fields: dict[str, Any], labels: OwnLabels) -> dict[str, Any]:
    return {name: labels.to_json(value) for name, value in fields.items()}


def facts_of_checkpoint(checkpoint: Checkpoint) -> dict[str, Any]:
    least, most = float(checkpoint.distance_at_least()), float(checkpoint.distance_at_most())
    return {"at_least": least, "at_most": most, "covered": checkpoint.covered}


def run_from(state: State, labels: OwnLabels, views: Sequence[View]) -> SequentialRun:
    settings = Settings(**state["settings"])
    domain = description.domain_from(labels.from_json(state["domain"]))
    stored_views = state.get("views", [])
    views = _as_stored(views, stored_views, labels)
    if "law" in state:
        run = start_run(None, law_from(state["law"], domain), settings)
    elif "weights" in state:
        run = start_run(None, description.weights_from(state["weights"], domain), settings)
    else:
        run = start_run(domain, None, settings, state["scope"], state["allow_even"], views)
    # A later release may plan other looks, which would spend the same shares of delta again.
    run.schedule = schedule_for(*labels.from_json(state["schedule"]))
    hypothesis = run.hypothesis
    if isinstance(hypothesis, OnLaw):
        resume_law(hypothesis, state["law"])
    for piece in state["counts"]:
        hypothesis.add(counts.batch_of(piece, domain, labels))
    if hypothesis.profile.samples != state["samples"]:
        raise ValueError("the counts do not add up")
    if isinstance(hypothesis, Uniform) and state["samples"]:
        for stored, table in zip(stored_views, hypothesis.own_view_counts(), strict=True):
            if table is not None and not np.array_equal(table, stored["counts"]):
                name = words.label(stored["name"])
                raise InputError(
                    f"the view {name} puts the stored values in other cells than it did"
                )
    if state["samples"]:
        hypothesis.examine()
    findings = [{k: labels.from_json(v) for k, v in each.items()} for each in state["findings"]]
    run.resume(
        **{name: state["evidence"][name] for name in _PLAIN_EVIDENCE},
        log_evidence=LogEvidence.known(state["evidence"]["log_evidence"]),
        history=tuple(map(tuple, state["history"])),
        findings=tuple(Finding(**fields) for fields in findings),
        checkpoint=Checkpoint.known(**state["checkpoint"]),
        passed_by=state["passed_by"] and Checkpoint.known(**state["passed_by"]),
    )
    run.dropped = state.get("dropped", 0)
    if "order" in state:
        resume_order(run, state["order"])
    resume_change(run, state, labels)
    return run


def check_format(state: State) -> State:
    if state["format"] > FORMAT:
        raise InputError(
            f"it has monitor format {state['format']}, from a later version of evenly; this one "
            f"reads format {FORMAT}. Upgrade evenly to read it"
        )
    return state


def views_from(
    state: State, labels: OwnLabels, functions: Iterable[Callable[[Any], Any]]
) -> list[View]:
    return [
        View(view["name"], function, _weights_of(view, labels))
        for view, function in zip(state.get("views", []), functions, strict=True)
    ]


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
    if [view.name for view in views] != names:
        ordered.sort(key=lambda view: names.index(view.name))
    for view, facts in zip(ordered, stored, strict=True):
        same_cells = view.cells == labels.from_json(facts["cells"])
        if not same_cells or not _alike(view.chances, facts["chances"]):
            raise InputError(f"the view {words.label(view.name)} had other cells or weights")
    return ordered


def _weights_of(view: State, labels: OwnLabels) -> dict[Any, float]:
    return dict(zip(labels.from_json(view["cells"]), view["chances"].tolist(), strict=True))


def _alike(chances: Any, others: Any) -> bool:
    return len(chances) == len(others) and bool(np.allclose(chances, others, rtol=1e-9, atol=0))
