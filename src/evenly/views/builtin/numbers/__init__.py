"""Checks on the ranges and bits of numbers, which several families of views share."""
