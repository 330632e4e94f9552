"""How many samples a source that follows its weights takes to pass."""

from evenly.core.settings import Settings
from evenly.questions.comparison.sizes import check_tail, least, luck
from evenly.questions.identity.distance import expected_bound
from evenly.questions.identity.weights import Weights


def identity_epsilon(weights: Weights, samples: int, settings: Settings) -> float:
    """With this epsilon, a correct source is inconclusive about as rarely as a far one may pass."""
    return expected_bound(weights.reference, samples, settings.miss, luck(settings))


def identity_samples(weights: Weights, settings: Settings) -> int:
    check_tail(weights.reference.lumped, settings)
    return least(lambda samples: identity_epsilon(weights, samples, settings), settings.epsilon)
