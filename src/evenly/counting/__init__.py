"""Exact counts of any values. Start at blocks.py, which takes these steps in turn.

repeats      shrinks a batch that holds few distinct values
coding       turns values into keys: by a domain's codes, or by keyer.py
store        holds the keys, and spills them past the memory budget
dispatch     counts them: by dense.py, sparse.py or numbering.py
summary      reads the counts

Live tests keep theirs in running.py, and groups are split off by cells.py.
"""
