"""Refuses labels that may be one value written in two ways, or no value at all."""
