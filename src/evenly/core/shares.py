"""A count beside what was expected of it, in the one wording that all findings use."""

from evenly.core import words

CAME_UP = ("came up", "never came up")
_FEWEST_DIGITS, _MOST_DIGITS = 3, 8


def percent(share: float, beside: float = 0.0) -> str:
    """To three digits, or as many as tell it from 100% and from the share beside it."""
    for digits in range(_FEWEST_DIGITS, _MOST_DIGITS + 1):
        others = {f"{100 * other:.{digits}g}" for other in (beside, 1.0) if other != share}
        if (text := f"{100 * share:.{digits}g}") not in others:
            return f"{text}%"
    return f"{100 * share:.{_FEWEST_DIGITS}g}%"


def times(count: int, verbs: tuple[str, str] = CAME_UP) -> str:
    verb, never = verbs
    return f"{verb} {words.counted(count, 'time')}" if count else never


def against(expected: float) -> str:
    return f"against {'almost none' if 0 < expected < 1e-6 else words.number(expected)} expected"


def came_up(count: int, samples: int, expected_share: float) -> str:
    """Follows a value's name: "came up 440 times (4.4%), against 500 expected (5%)"."""
    share = count / samples
    seen = f"{times(count)} ({percent(share, expected_share)})" if count else times(0)
    return f"{seen}, {against(samples * expected_share)} ({percent(expected_share, share)})"
