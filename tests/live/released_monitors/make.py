"""Writes the pickles here, which stand for monitors that users stored with commit eb12dc1.

Run it from the project's root, with a checkout of that commit first on the path:

    PYTHONPATH=released/src python -m tests.live.released_monitors.make

For each of `cases.CASES`, NAME.pickle is the monitor after `saved_batches()`. NAME.json has its
`to_dict()` then, as "saved", and after a further update with `further_batch()`, as "updated".
The pickles share long tables, so they are compressed together, in pickles.tar.xz.
"""

import io
import json
import lzma
import pickle
import tarfile
from pathlib import Path
from unittest.mock import patch

from evenly import Monitor
from evenly.counting import running
from tests.live.released_monitors.cases import CASES

HERE = Path(__file__).parent


def fed(case):
    monitor = Monitor(**case.arguments)
    # A table takes over from a dictionary at 200,000 keys. Sooner gives the same form, smaller.
    keys = 100 if case.store in ("table", "bitmap") else running._LARGEST_DICTIONARY
    with patch.multiple(running, _LARGEST_DICTIONARY=keys, thread_count=lambda: case.threads):
        for batch in case.saved_batches():
            monitor.update(batch)
    if case.printed:
        print(monitor.result)
    return monitor


def write(name, case, archive):
    monitor = fed(case)
    pickled = pickle.dumps(monitor, case.protocol)
    saved = monitor.result.to_dict()
    updated = monitor.update(case.further_batch()).to_dict()
    assert saved["verdict"] == case.verdict, (name, saved["verdict"])
    assert not case.store or f"_{case.store.title()}".encode() in pickled, name

    reopened = pickle.loads(pickled)
    assert reopened.result.to_dict() == saved, name
    if name != "view-lambda":  # That release dropped a function that it could not pickle.
        assert reopened.update(case.further_batch()).to_dict() == updated, name

    member = tarfile.TarInfo(f"{name}.pickle")
    member.size = len(pickled)
    archive.addfile(member, io.BytesIO(pickled))
    results = json.dumps({"saved": saved, "updated": updated})
    (HERE / f"{name}.json").write_text(results + "\n", encoding="utf-8")


if __name__ == "__main__":
    with tarfile.open(HERE / "pickles.tar.xz", "w:xz", preset=9 | lzma.PRESET_EXTREME) as archive:
        for name, case in CASES.items():
            write(name, case, archive)
