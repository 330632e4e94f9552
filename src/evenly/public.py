"""The names that `evenly` offers."""

from evenly import textbook
from evenly.core.errors import InputError
from evenly.core.verdict import Finding, Verdict
from evenly.domains.floats import Floats
from evenly.domains.orderings import Draws, Permutations
from evenly.domains.reals import Interval
from evenly.domains.tokens import EncodedBytes, Tokens
from evenly.domains.uuids import UUID4
from evenly.inputs.counts import Counts, count
from evenly.inputs.files.read import read
from evenly.live.monitor import Monitor
from evenly.live.samplers import batched
from evenly.live.watch import NoPassWarning, watch
from evenly.planning.plan import plan
from evenly.planning.power import power
from evenly.questions.closeness.function import closeness
from evenly.questions.identity.function import identity
from evenly.questions.identity.weights import Benford, Weights
from evenly.questions.independence.function import independence
from evenly.questions.shape.function import shape
from evenly.questions.uniformity.function import uniformity
from evenly.report.plot import plot, save_report
from evenly.report.result import Result
from evenly.textbook.pair_laws import pair_distribution
from evenly.views.custom import View

__all__ = [
    "UUID4",
    "Benford",
    "Counts",
    "Draws",
    "EncodedBytes",
    "Finding",
    "Floats",
    "InputError",
    "Interval",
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
    "independence",
    "pair_distribution",
    "plan",
    "plot",
    "power",
    "read",
    "save_report",
    "shape",
    "textbook",
    "uniformity",
    "watch",
]
