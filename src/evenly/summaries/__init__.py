"""What is kept of a sample: small states that add blocks of counts, and merge."""
