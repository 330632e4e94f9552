"""The order checks keep an excerpt of a stream, and nothing else of it."""

import weakref

import numpy as np

import evenly
from evenly.core.batch import Batch
from evenly.inputs.source import BatchSource, RowOrder


class Drawn(BatchSource):
    row_order = RowOrder.DRAWN


def test_no_chunk_of_a_file_outlives_its_batch():
    rng, chunks, most_alive = np.random.default_rng(0), [], []

    def batches():
        for _ in range(20):
            chunk = rng.integers(6, size=50_000)
            chunks.append(weakref.ref(chunk))
            yield Batch((chunk.copy(),), None, lambda row, chunk=chunk: f"cell {chunk[row]}")
            most_alive.append(sum(each() is not None for each in chunks))

    assert evenly.uniformity(Drawn(batches()), range(6)).order == "clean"
    assert max(most_alive) <= 3
