"""Domains of random text: tokens, encoded bytes and UUIDs."""
