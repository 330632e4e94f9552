"""Tests of whole tables, whose result is made of parts."""
