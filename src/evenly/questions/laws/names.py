"""A distribution from its name, as the command takes it. Nothing is evaluated."""

import re
from difflib import get_close_matches
from typing import Any

from evenly.core import words
from evenly.core.errors import InputError
from evenly.domains.syntax.arithmetic import evaluate
from evenly.inputs.files.weights import parse_weight

CALL = re.compile(r"(?:scipy\.)?(?:stats\.)?([A-Za-z]\w*)\s*\(([^()]*)\)")


def distribution_named(name: str, arguments: str) -> Any:
    from scipy import stats

    families = {
        known: family
        for known, family in vars(stats).items()
        if isinstance(family, stats.rv_continuous | stats.rv_discrete)
    }
    if (family := families.get(name.lower())) is None:
        close = get_close_matches(name.lower(), families, 1)
        hint = f"did you mean {close[0]}?" if close else "write one like norm(0,1) or poisson(4)"
        raise InputError(f"scipy.stats has no distribution {words.label(name)}: {hint}")
    given = [text.rpartition("=") for text in arguments.split(",") if arguments.strip()]
    named = {key.strip(): _number(text) for key, sign, text in given if sign}
    try:
        in_order = [_number(text) for _, sign, text in given[: len(given) - len(named)] if not sign]
        if len(in_order) + len(named) == len(given):
            return family(*in_order, **named)
    except TypeError:
        pass
    optional = "loc, scale" if isinstance(family, stats.rv_continuous) else "loc"
    required = f"{family.shapes}, and then " if family.shapes else ""
    raise InputError(f"{family.name} takes {required}{optional} if wanted, each once")


def _number(text: str) -> float:
    text = text.strip()
    if re.fullmatch(r"-?[0-9]{1,18}", text):
        return int(text)
    if re.fullmatch(r"[+-]?inf", text):
        return float(text)
    if re.fullmatch(r"-?[0-9]+(\^|\*\*)[0-9]+", text) and abs(power := evaluate(text)) < 2**63:
        return power
    if (number := parse_weight(text)) is None:
        raise InputError(f"a distribution's parameters must be numbers, not {words.label(text)}")
    return float(number)
