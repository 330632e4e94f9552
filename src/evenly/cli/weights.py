"""The text that --weights takes."""

from pathlib import Path

from evenly.core import words
from evenly.core.errors import InputError
from evenly.inputs.files.weights import parse_weight
from evenly.questions.identity.weights import Weights

_FORMS = "write weights as a=5,b=3,c=2, as 5,3,2 for the values 0, 1, 2, or as @file"


def parse_weights(text: str) -> Weights:
    if text.startswith("@"):
        return Weights(Path(text[1:]).expanduser() if text.startswith("@~/") else text[1:])
    entries = [entry.rpartition("=") for entry in text.strip().removesuffix(",").split(",")]
    labelled = "=" in text
    for label, sign, weight in entries:
        if parse_weight(weight) is None or labelled != bool(label.strip()):
            raise InputError(f"cannot read {words.label(label + sign + weight)}: {_FORMS}")
    weights = [parse_weight(weight) for _, _, weight in entries]
    if not labelled:
        return Weights(weights)
    return Weights.of_pairs([label.strip() for label, _, _ in entries], weights)
