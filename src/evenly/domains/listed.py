"""A domain from its values, in whatever container they come."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

from evenly.core.errors import InputError
from evenly.core.headings import could_be_heading
from evenly.core.labels import canonical, sort_key
from evenly.domains import limits
from evenly.domains.integers import Integers
from evenly.domains.labels import Labels


def listed(values: Iterable[Any]) -> Integers | Labels:
    """Consecutive ascending integers are a range, and so get its views."""
    if isinstance(values, range):
        return Integers(values)
    if isinstance(values, Mapping):
        raise InputError(
            "a mapping is no domain, as its values would be ignored: give its .keys(), "
            "or test against weights with evenly.identity"
        )
    labels = list(islice(values, limits.LABELS + 1))
    if len(labels) > limits.LABELS:
        raise InputError(f"a domain may list at most {limits.LABELS:,} labels; give its size")
    # Iterating an Arrow array gives its own scalars.
    if labels and hasattr(labels[0], "as_py"):
        labels = [label.as_py() for label in labels]
    if isinstance(values, set | frozenset):
        labels.sort(key=lambda label: sort_key(canonical(label)))
    plain: list[Any] = [canonical(label) for label in labels]
    if set(map(type, plain)) == {int}:
        span = range(plain[0], plain[0] + len(plain))
        if plain == list(span):
            return Integers(span)
    return Labels(tuple(labels))


def from_top_of(name: str, domain: Integers | Labels) -> Integers | Labels:
    """The same domain, knowing that its first label was the first line of a file."""
    if isinstance(domain, Labels) and could_be_heading(domain.labels[0], domain.labels[1:]):
        return replace(domain, top_of=name)
    return domain
