"""Checks that samples are independent, from the order in which they came."""
