"""A count beside what was expected of it, in the one wording that all findings use."""

from evenly.model import words

_FEWEST_DIGITS, _MOST_DIGITS = 3, 8


def percent(share: float, beside: float = 0.0) -> str:
    """To three digits, or as many as tell it from 100% and from the share beside it."""
    for digits in range(_FEWEST_DIGITS, _MOST_DIGITS + 1):
        others = {f"{100 * other:.{digits}g}" for other in (beside, 1.0) if other != share}
        if (text := f"{100 * share:.{digits}g}") not in others:
            return f"{text}%"
    return f"{100 * share:.{_FEWEST_DIGITS}g}%"


def came_up(count: int, samples: int, expected_share: float) -> str:
    """Follows a value's name: "came up 440 times (4.4%), against 500 expected (5%)"."""
    share = count / samples
    times = f"came up {words.counted(count, 'time')} ({percent(share, expected_share)})"
    expected = f"{words.number(samples * expected_share)} expected"
    return (
        f"{times if count else 'never came up'}, "
        f"against {expected} ({percent(expected_share, share)})"
    )
