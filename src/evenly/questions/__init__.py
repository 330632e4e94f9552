"""One package for each question: its function, evidence, bounds, plan, words and panels."""
