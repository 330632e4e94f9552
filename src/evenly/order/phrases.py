"""What reports say of order, fixed or live."""

HEADLINE = "is not independent"
"""Follows the sample's name."""
OPTION = "order=True (--order)"
SHARED_SEED = "as when workers share a seed"
REARRANGED = "if the rows were rearranged, or need not be random, set order=False (--no-order)"
CLEAN = "clean: neighbours, triples, equal values, drift and repeated stretches"
SORTED = f"untested, since the rows are sorted; {OPTION} checks them as they stand"


def places_back(lag: int) -> str:
    return "before" if lag == 1 else f"{lag} places back"
