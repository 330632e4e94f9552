"""The names that `evenly` offers: for type checkers, and with the module that each loads."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evenly import textbook as textbook
    from evenly.core.errors import InputError as InputError
    from evenly.core.verdict import Finding as Finding
    from evenly.core.verdict import Verdict as Verdict
    from evenly.domains.floats import Floats as Floats
    from evenly.domains.orderings import Draws as Draws
    from evenly.domains.orderings import Permutations as Permutations
    from evenly.domains.reals import Interval as Interval
    from evenly.domains.text.tokens import EncodedBytes as EncodedBytes
    from evenly.domains.text.tokens import Tokens as Tokens
    from evenly.domains.text.uuids import UUID4 as UUID4
    from evenly.inputs.counts import Counts as Counts
    from evenly.inputs.counts import count as count
    from evenly.inputs.files.read import read as read
    from evenly.live.monitor import Monitor as Monitor
    from evenly.live.samplers import batched as batched
    from evenly.live.watch import NoPassWarning as NoPassWarning
    from evenly.live.watch import watch as watch
    from evenly.planning.plan import plan as plan
    from evenly.planning.power import power as power
    from evenly.questions.closeness.function import closeness as closeness
    from evenly.questions.identity.function import identity as identity
    from evenly.questions.identity.weights import Benford as Benford
    from evenly.questions.identity.weights import Weights as Weights
    from evenly.questions.independence.function import independence as independence
    from evenly.questions.shape.function import shape as shape
    from evenly.questions.uniformity.function import uniformity as uniformity
    from evenly.report.plot import plot as plot
    from evenly.report.plot import save_report as save_report
    from evenly.report.result import Result as Result
    from evenly.textbook.pair_laws import pair_distribution as pair_distribution
    from evenly.views.custom import View as View

MODULES = {
    "Benford": "questions.identity.weights",
    "Counts": "inputs.counts",
    "Draws": "domains.orderings",
    "EncodedBytes": "domains.text.tokens",
    "Finding": "core.verdict",
    "Floats": "domains.floats",
    "InputError": "core.errors",
    "Interval": "domains.reals",
    "Monitor": "live.monitor",
    "NoPassWarning": "live.watch",
    "Permutations": "domains.orderings",
    "Result": "report.result",
    "Tokens": "domains.text.tokens",
    "UUID4": "domains.text.uuids",
    "Verdict": "core.verdict",
    "View": "views.custom",
    "Weights": "questions.identity.weights",
    "batched": "live.samplers",
    "closeness": "questions.closeness.function",
    "count": "inputs.counts",
    "identity": "questions.identity.function",
    "independence": "questions.independence.function",
    "pair_distribution": "textbook.pair_laws",
    "plan": "planning.plan",
    "plot": "report.plot",
    "power": "planning.power",
    "read": "inputs.files.read",
    "save_report": "report.plot",
    "shape": "questions.shape.function",
    "textbook": "textbook",
    "uniformity": "questions.uniformity.function",
    "watch": "live.watch",
}
