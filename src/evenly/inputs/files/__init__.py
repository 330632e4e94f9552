"""Readers that turn files and pipes into batches."""
