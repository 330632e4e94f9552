"""Laws with too many values to list: continuous ones, and the widest discrete ones."""
