"""A domain or weights as JSON and arrays, and back."""

from typing import Any

from evenly.core.errors import InputError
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
from evenly.live.storage.own_labels import OwnLabels
from evenly.questions.identity.weights import Weights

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
    "permutations": lambda pool: Permutations(_items(domain_from(pool))),
    "draws": lambda drawn, pool: Draws(drawn, _items(domain_from(pool))),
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


def domain_from(description: tuple[Any, ...]) -> Any:
    return _DOMAINS[description[0]](*description[1:])


def facts_of_weights(weights: Weights, labels: OwnLabels) -> dict[str, Any]:
    listed = (weights.listed.start, weights.listed.stop) if weights.listed else None
    return {
        "chances": weights.probabilities,
        "total": weights.total,
        "lumped": weights.reference.lumped,
        "listed": labels.to_json(listed),
    }


def weights_from(facts: dict[str, Any], domain: Any) -> Weights:
    listed = range(*facts["listed"]) if facts["listed"] else None
    return Weights.restored(domain, facts["chances"], facts["total"], facts["lumped"], listed)


def _items(pool: Integers | Labels) -> Any:
    return pool.values if isinstance(pool, Integers) else pool.labels
