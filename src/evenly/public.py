"""The names that `evenly` offers."""

from evenly import textbook
from evenly.api.closeness import closeness
from evenly.api.identity import identity
from evenly.api.monitor import Monitor
from evenly.api.pictures import plot, save_report
from evenly.api.plan import plan
from evenly.api.power import power
from evenly.api.uniformity import uniformity
from evenly.api.watch import NoPassWarning, watch
from evenly.calibration.pairs import pair_distribution
from evenly.domains.floats import Floats
from evenly.domains.orderings import Draws, Permutations
from evenly.domains.tokens import EncodedBytes, Tokens
from evenly.domains.uuids import UUID4
from evenly.live.samplers import batched
from evenly.model.errors import InputError
from evenly.model.verdict import Finding, Verdict
from evenly.report.result import Result
from evenly.sources.counts import Counts, count
from evenly.sources.files.read import read
from evenly.sources.weights import Weights
from evenly.views.custom import View

__all__ = [
    "UUID4",
    "Counts",
    "Draws",
    "EncodedBytes",
    "Finding",
    "Floats",
    "InputError",
    "Monitor",
    "NoPassWarning",
    "Permutations",
    "Result",
    "Tokens",
    "Verdict",
    "View",
    "Weights",
    "batched",
    "closeness",
    "count",
    "identity",
    "pair_distribution",
    "plan",
    "plot",
    "power",
    "read",
    "save_report",
    "textbook",
    "uniformity",
    "watch",
]
