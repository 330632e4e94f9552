"""Are two columns independent? docs/proofs/independence.md has the arguments."""
