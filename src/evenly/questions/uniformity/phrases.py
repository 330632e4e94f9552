"""What a fixed test of uniformity and a live one both say."""

from evenly.core import words
from evenly.core.profile import Profile
from evenly.report.base import Row
from evenly.tails.pairs import PairDistribution


def collisions_row(profile: Profile, size: int, usual: tuple[int, int] = (0, 0)) -> Row:
    expected = words.number(PairDistribution(size, profile.samples).mean)
    if usual[0] < usual[1]:
        expected += f" ({words.number(usual[0])} to {words.number(usual[1])})"
    return (
        "collisions",
        f"{words.counted(profile.pairs, 'pair')}; a uniform source gives {expected}",
    )
