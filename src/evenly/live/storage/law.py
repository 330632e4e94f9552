"""A law as its cells and their chances, so that loading it needs neither SciPy nor any code."""

from dataclasses import asdict
from typing import Any

from evenly.live.on_law import OnLaw
from evenly.questions.identity.weights import Weights
from evenly.questions.laws.law import Law
from evenly.questions.laws.partition import Partition
from evenly.questions.laws.precision import UNROUNDED, Precision


def facts_of_law(hypothesis: OnLaw) -> dict[str, Any]:
    law, found = hypothesis.law, hypothesis.found
    return {
        "name": law.name,
        "types": {kind: _facts_of(each) for kind, each in law.by_type.items()},
        "shared": _facts_of(hypothesis.shared),
        "counts": found.counts,
        "precision": asdict(found.precision),
    }


def law_from(facts: dict[str, Any], domain: Any) -> Weights:
    by_type = {kind: Partition(domain, **each) for kind, each in facts["types"].items()}
    law = Law(facts["name"], by_type)
    law.shared = Partition(domain, **facts["shared"])
    return Weights(law)


def resume_law(hypothesis: OnLaw, facts: dict[str, Any]) -> None:
    hypothesis.found.counts += facts["counts"]
    hypothesis.found.precision = _precision_from(facts["precision"])


def _precision_from(facts: dict[str, Any]) -> Precision:
    if "singles" not in facts:
        return Precision(**facts)
    # These files counted no further than 10 decimals and 11 digits.
    bits = 16 if facts["halves"] else 32 if facts["singles"] else 64
    decimals = facts["decimals"] if facts["decimals"] <= 10 else UNROUNDED.decimals
    digits = facts["digits"] if facts["digits"] <= 11 else UNROUNDED.digits
    printed = min(bits, 32) if digits <= 9 else bits
    return Precision(facts["bits"], bits, printed, min(decimals, 24), decimals, digits)


def _facts_of(partition: Partition) -> dict[str, Any]:
    return {"cuts": partition.cuts, "chances": partition.chances, "points": partition.points}
