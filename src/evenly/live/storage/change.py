"""The search for a late change, and what it found, as JSON and arrays."""

from typing import Any

from evenly.live.change import Change
from evenly.live.run import SequentialRun
from evenly.live.sets import SetName
from evenly.live.storage.own_labels import OwnLabels


def facts_of_change(run: SequentialRun, labels: OwnLabels) -> dict[str, Any]:
    facts: dict[str, Any] = {"allowance": run.allowance, "periods": None, "change": None}
    if run.change and run.samples:
        facts["periods"] = run.change.state()
        facts["periods"]["memories"] = [
            labels.to_json(sets.memory) if isinstance(sets.memory, tuple) else sets.memory
            for sets in run.change.sets
        ]
    if change := run.evidence.change:
        fields = vars(change) | {"name": tuple(change.name)}
        facts["change"] = {name: labels.to_json(value) for name, value in fields.items()}
    return facts


def resume_change(run: SequentialRun, state: dict[str, Any], labels: OwnLabels) -> None:
    if "allowance" in state:
        run.allowance = state["allowance"]
    else:
        run.reclaim_allowance()
    if stored := state.get("change"):
        fields = {name: labels.from_json(value) for name, value in stored.items()}
        run.resume(change=Change(**fields | {"name": SetName(*fields["name"])}))  # type: ignore
    run.watch_for_change()
    if run.change and (periods := state.get("periods")):
        # A copy, since `copy.copy` hands one monitor's arrays to another.
        memories = [
            memory.copy() if hasattr(memory, "dtype") else labels.from_json(memory)
            for memory in periods["memories"]
        ]
        run.change.resume(periods, memories)
