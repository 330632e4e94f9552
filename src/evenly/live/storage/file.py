"""The monitor file: an .npz archive of one JSON text and the arrays that it names."""

import io
import json
import os
import zipfile
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from evenly.core import words
from evenly.core.atomic import replacing
from evenly.core.errors import InputError
from evenly.core.settings import Settings
from evenly.domains.size import Size
from evenly.live.run import SequentialRun
from evenly.live.start import start_run
from evenly.live.storage import pickles
from evenly.live.storage.own_labels import OwnLabels
from evenly.live.storage.reference import State, check_same, description_of
from evenly.live.storage.state import check_format, run_from, state_of
from evenly.questions.uniformity.function import as_views
from evenly.views.custom import View

_ZIP = b"PK"


def save(run: SequentialRun, path: str | os.PathLike[str]) -> None:
    labels, arrays = OwnLabels(), dict[str, Any]()
    state = state_of(run, labels)
    if isinstance(run.hypothesis.values, Size):
        for label in labels.not_enums():
            raise InputError(
                f"cannot save the {type(label).__name__} {words.label(label)}: give such values "
                "as text, or list them as the domain"
            )

    def set_aside(value: Any) -> object:
        if not isinstance(value, np.ndarray):
            return value.item()
        arrays[name := f"array{len(arrays)}"] = value
        return {"array": name}

    text = json.dumps(state, default=set_aside).encode()
    with replacing(path) as file:
        np.savez(file, monitor=np.frombuffer(text, np.uint8), **arrays)


def load(
    path: str | os.PathLike[str], domain: Any, weights: Any, views: View | Iterable[View]
) -> SequentialRun:
    name = words.printable(str(path))
    own_views = as_views(views)
    start_run(range(2), None, Settings(), views=own_views)  # Refuses what is no view.
    given = None if domain is None and weights is None else start_run(domain, weights, Settings())
    supplied: list[Hashable] = [description_of(given.hypothesis.values)] if given else []
    labels = OwnLabels([*supplied, *(view.cells for view in own_views)])
    try:
        file = io.BytesIO(data := Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from error
    try:
        if data.startswith(_ZIP):
            run = run_from(check_format(_read(file)), labels, own_views)
        else:
            run = pickles.run_in(file, labels, own_views)
        if given:
            check_same(run, given)
    except InputError as error:
        raise InputError(f"cannot load {name}: {error}") from None
    # Damaged archives and pickles make their readers raise nearly every kind of error.
    except Exception as error:
        raise InputError(f"{name} is damaged, or is not a stored monitor") from error
    return run


def _read(file: BinaryIO) -> State:
    # NumPy stops short of a member's checksum if its header is damaged.
    if member := zipfile.ZipFile(file).testzip():
        raise ValueError(f"{member} fails its checksum")
    file.seek(0)
    with np.load(file, allow_pickle=False) as archive:
        state: State = json.loads(
            archive["monitor"].tobytes(),
            object_hook=lambda item: archive[item["array"]] if item.keys() == {"array"} else item,
        )
    return state
