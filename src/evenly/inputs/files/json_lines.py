"""JSON Lines. Arrow parses each large block of objects whose chosen fields keep their types."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

from evenly.core.batch import Batch
from evenly.inputs.files import json_items, lines
from evenly.inputs.files.ahead import parse_ahead
from evenly.inputs.files.cells import PADDING
from evenly.inputs.files.file import File
from evenly.inputs.files.json_items import KEYS_FROM, loads, too_deep
from evenly.inputs.files.lines import Block


def batches(file: File) -> Iterator[Batch]:
    head, blocks = lines.peek(lines.blocks(file), KEYS_FROM, enough=1)
    if not head:
        return
    first = _parse(file, dict(head))
    keys = json_items.chosen_keys(file, first)

    def parse_quickly(block: Block) -> Batch | None:
        if keys is None or not isinstance(first[0], dict):
            return None
        from evenly.inputs.files import fast_objects

        return fast_objects.parse(file, keys, first, block)

    rows = 0
    for block, batch in parse_ahead(file, parse_quickly, blocks):
        if batch is None:
            texts = {line: text for line, text in block.lines() if text.strip(PADDING)}
            if empty := block.line_count - len(texts):
                file.skipped["empty row"] += empty
            if not texts:
                continue
            place = partial(_line_of, file, list(texts))
            batch = json_items.batch_of(file, keys, _parse(file, texts), place)
        rows += len(batch) + batch.dropped
        yield batch
    if rows == 1 and isinstance(first[0], list) and not (keys or file.options.whole_rows):
        raise file.refusal(
            f"{file.name} is one JSON list, not a value a line", "pass --format json"
        )


def _line_of(file: File, numbers: list[int], row: int) -> str:
    return file.line(numbers[row])


def _parse(file: File, texts: dict[int, str]) -> list[Any]:
    """The lines' values. They are parsed together, and one by one only to find a fault."""
    try:
        items: list[Any] = loads(f"[{','.join(texts.values())}]")
    except (RecursionError, ValueError):
        items = []
    if len(items) != len(texts):
        items = [_parse_line(file, line, text) for line, text in texts.items()]
    return items


def _parse_line(file: File, line: int, text: str) -> Any:
    try:
        return loads(text.removeprefix("\ufeff"))
    except json.JSONDecodeError as error:
        raise file.refusal(
            f"{file.line(line)} is not valid JSON: {error.msg} at character {error.colno}",
            "for one document on many lines, pass --format json",
        ) from None
    except (RecursionError, ValueError):
        raise too_deep(file.line(line)) from None
