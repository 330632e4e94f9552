"""Wrote the files beside it, which must never be written again.

They are of format 1, with the members for order, late changes and laws.
"""

import json
from pathlib import Path

import numpy as np
from scipy import stats

import evenly

FOLDER = Path(__file__).parent
KEPT = ("verdict", "samples", "order", "decided_at", "changed_at", "distinct", "pairs")


def scattered(count, size):
    """Values that look independent, from no generator whose stream a release could change."""
    mixed = np.arange(1, count + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        mixed = (mixed ^ mixed >> 30) * np.uint64(multiplier)
    return ((mixed >> 32) % size).astype(np.int64)


def cases():
    """Each has the monitor's arguments, the batches before it was saved, and one for after."""
    rolls, colours = scattered(70_000, 6), np.array(["red", "green", "blue"])[scattered(900, 3)]
    wide, normal = scattered(3000, 2**20), stats.norm.ppf((scattered(3000, 2**30) + 0.5) / 2**30)
    split, even = {"weights": {"a": 1, "b": 1}}, {"a": 50_100, "b": 49_900}
    return {
        "repeat-to-come": ({"domain": range(6)}, np.split(rolls, 7), rolls[:40_000]),
        "dependent": ({"domain": range(6)}, [np.tile(rolls[:200], 3)], rolls[:100]),
        "bare-labels": ({"domain": 3}, [colours[:600].tolist()], colours[600:].tolist()),
        "recent-values": ({"domain": range(2**20)}, np.split(wide, 3), wide[::-1]),
        "change-to-come": (split, [even] * 3, {"a": 5500, "b": 4500}),
        "changed": (split, [even, {"a": 5500, "b": 4500}], even),
        "law": ({"weights": stats.norm()}, [normal[:2000].round(6)], normal[2000:].round(6)),
    }


def facts(result):
    return {key: result.to_dict()[key] for key in KEPT}


if __name__ == "__main__":
    expected = {}
    for name, (arguments, batches, further) in cases().items():
        monitor = evenly.Monitor(**arguments)
        for batch in batches:
            monitor.update(batch)
        monitor.save(FOLDER / f"{name}.npz")
        expected[name] = {
            "saved": facts(monitor.result),
            "findings": [finding.text for finding in monitor.result.findings],
            "updated": facts(monitor.update(further)),
        }
    (FOLDER / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
