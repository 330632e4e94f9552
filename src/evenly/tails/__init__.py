"""Tail probabilities of the statistics."""
