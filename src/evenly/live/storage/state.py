"""A run as JSON and arrays, and back. Whatever the counts imply is worked out again."""

import math
from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np

from evenly.core import words
from evenly.core.errors import InputError
from evenly.core.verdict import Finding
from evenly.live.change import Change
from evenly.live.hypothesis import Checkpoint
from evenly.live.martingale import LogEvidence
from evenly.live.order import OrderChoice
from evenly.live.run import SequentialRun
from evenly.live.schedule import schedule_for
from evenly.live.sets import SetName
from evenly.live.storage import counts, reference
from evenly.live.storage.own_labels import OwnLabels
from evenly.live.storage.reference import State
from evenly.live.uniform import Uniform
from evenly.live.weighted import Weighted
from evenly.order.check import Dependence
from evenly.order.signs import Trace
from evenly.views.custom import View

FORMAT = 1
_PLAIN = ("least_pvalue", "biased", "too_even", "distance_at_least", "decided_at", "found_at")
"""The parts of the evidence that are stored as they are."""


def state_of(run: SequentialRun, labels: OwnLabels) -> State:
    hypothesis, evidence, check = run.hypothesis, run.evidence, run.order.check
    assert isinstance(hypothesis, Uniform | Weighted)
    change = evidence.change and vars(evidence.change) | {"name": tuple(evidence.change.name)}
    return reference.facts_of(hypothesis, labels) | {
        "format": FORMAT,
        "settings": asdict(run.settings),
        "schedule": labels.to_json((run.schedule.anchor, run.schedule.stride)),
        "samples": run.samples,
        "dropped": run.dropped,
        "counts": list(counts.pieces_of(hypothesis, labels)),
        "evidence": {name: getattr(evidence, name) for name in _PLAIN}
        | {"log_evidence": evidence.log_evidence.nats, "described_at": run.findings_sought_at},
        "history": list(map(list, evidence.history)),
        "findings": [to_json(vars(finding), labels) for finding in evidence.findings],
        "checkpoint": facts_of_checkpoint(evidence.checkpoint),
        "passed_by": evidence.passed_by and facts_of_checkpoint(evidence.passed_by),
        "allowance": run.order.unspent,
        "periods": _facts_of_periods(run, labels),
        "change": change and to_json(change, labels),
        "order": {
            "choice": asdict(run.order.choice),
            "is_sorted": run.order.is_sorted,
            "examined": check.examined,
            "is_doubtful": check.is_doubtful,
            "kept": check.arrays() if check.samples and not evidence.ends_order_checks else None,
            "dependence": evidence.dependence and asdict(evidence.dependence),
        },
    }


def run_from(state: State, labels: OwnLabels, views: Sequence[View]) -> SequentialRun:
    run = reference.new_run(state, labels, views)
    # A later release may plan other looks, which would spend the same shares of delta again.
    run.schedule = schedule_for(*labels.from_json(state["schedule"]))
    run.samples, run.dropped = state["samples"], state.get("dropped", 0)
    run.findings_sought_at = state["evidence"]["described_at"]
    _count_again(run, state, labels)
    run.evidence = replace(
        run.evidence,
        **{name: state["evidence"][name] for name in _PLAIN},
        profile=run.hypothesis.profile,
        log_evidence=LogEvidence.known(state["evidence"]["log_evidence"]),
        history=tuple(map(tuple, state["history"])),
        findings=tuple(Finding(**_from_json(each, labels)) for each in state["findings"]),
        checkpoint=Checkpoint.known(**state["checkpoint"]),
        passed_by=state["passed_by"] and Checkpoint.known(**state["passed_by"]),
    )
    if "order" in state:
        _resume_order(run, state["order"])
    if change := _from_json(state.get("change") or {}, labels):
        run.evidence.change = Change(SetName(*change.pop("name")), **change)
    run.watch_for_late_faults(state.get("allowance") or _reclaim_delta(run))
    if run.change and (periods := state.get("periods")):
        # A copy, since `copy.copy` hands one monitor's arrays to another.
        memories = [
            memory.copy() if isinstance(memory, np.ndarray) else labels.from_json(memory)
            for memory in periods["memories"]
        ]
        run.change.resume(periods, memories)
    return run


def check_format(state: State) -> State:
    if state["format"] > FORMAT:
        raise InputError(
            f"it has monitor format {state['format']}, from a later version of evenly; this one "
            f"reads format {FORMAT}. Upgrade evenly to read it"
        )
    return state


def to_json(fields: State, labels: OwnLabels) -> State:
    return {name: labels.to_json(value) for name, value in fields.items()}


def _from_json(fields: State, labels: OwnLabels) -> State:
    return {name: labels.from_json(value) for name, value in fields.items()}


def facts_of_checkpoint(checkpoint: Checkpoint) -> State:
    least, most = float(checkpoint.distance_at_least()), float(checkpoint.distance_at_most())
    return {"at_least": least, "at_most": most, "covered": checkpoint.covered}


def _facts_of_periods(run: SequentialRun, labels: OwnLabels) -> State | None:
    if not run.change or not run.samples:
        return None
    periods, memories = run.change.state(), (sets.memory for sets in run.change.sets)
    return periods | {"memories": [labels.to_json(m) if type(m) is tuple else m for m in memories]}


def _count_again(run: SequentialRun, state: State, labels: OwnLabels) -> None:
    hypothesis = run.hypothesis
    assert isinstance(hypothesis, Uniform | Weighted)
    for piece in state["counts"]:
        hypothesis.add(counts.batch_of(piece, hypothesis.values, labels))
    if hypothesis.profile.samples != run.samples:
        raise ValueError("the counts do not add up")
    if not run.samples:
        return
    hypothesis.examine()  # For a plot.
    tables = hypothesis.own_view_counts() if isinstance(hypothesis, Uniform) else []
    for view, table in zip(state.get("views", []), tables, strict=True):
        if table is not None and not np.array_equal(table, view["counts"]):
            name = words.label(view["name"])
            raise InputError(f"the view {name} puts the stored values in other cells than it did")


def _resume_order(run: SequentialRun, facts: State) -> None:
    order, check = run.order, run.order.check
    order.choice, order.is_sorted = OrderChoice(**facts["choice"]), facts["is_sorted"]
    if facts["kept"]:
        check.restore(facts["kept"])
        check.examined, check.is_doubtful = facts["examined"], bool(facts.get("is_doubtful"))
    if found := facts["dependence"]:
        finding = Finding(**found["finding"] | {"labels": tuple(found["finding"]["labels"])})
        trace = Trace(**found["trace"] | {"cells": tuple(found["trace"]["cells"])})
        run.evidence.dependence = Dependence(finding, trace, found["excused"])


def _reclaim_delta(run: SequentialRun) -> float:
    """For a run that gave all of delta to the values: the part that it has not yet spent."""
    as_stored = replace(run.evidence, martingale_share=run.hypothesis.martingale_share)
    run.evidence.least_pvalue = as_stored.pvalue
    ahead = sum(look.alarm_share for look in run.schedule.looks if look.samples > run.samples)
    unspent = min(ahead, math.exp(min(as_stored.log_evidence.nats, 0)))
    return max(unspent, words.SMALLEST_PVALUE)
