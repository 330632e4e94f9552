"""Draws docs/separation.png: the pairs of a uniform source and of a hard one."""

import sys

import evenly

figure = evenly.plot(evenly.textbook.separation(10_000, 0.1, 12_000))
figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "docs/separation.png", dpi=110)
