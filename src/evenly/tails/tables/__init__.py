"""Tails for a table of counts whose cells differ: a sample against weights, or against another."""
