"""Notices a sampler that should have been wrapped in `evenly.batched`."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sized
from itertools import islice
from typing import Any

from evenly.core import words
from evenly.core.batch import Batch, index_place
from evenly.core.errors import InputError
from evenly.domains.base import CodedDomain, Domain
from evenly.inputs.values import list_column

_REMEDY = "wrap a function of a size that returns that many samples in evenly.batched(...)"
_ITEMS_TRIED = 10


def refuse_wrong_arguments(call: Callable[..., Any], *arguments: Any) -> None:
    """After a TypeError, which is otherwise the function's own."""
    try:
        inspect.signature(call, follow_wrapped=False).bind(*arguments)
    except ValueError:  # Some built-in functions do not state a signature.
        return
    except TypeError as error:
        if arguments:
            raise InputError(f"batched calls its function with a size alone: {error}") from None
        raise InputError(
            f"a sampler is called with no arguments, and this one is {error}; {_REMEDY}"
        ) from None


def add_batch_hint(error: Exception, values: Iterable[Any], domain: Domain | None) -> None:
    if hint := next(filter(None, (_batch_hint(value, domain) for value in values)), ""):
        error.args = (f"{error}\n{hint}",)


def _batch_hint(value: Any, domain: Domain | None) -> str:
    """Empty unless what was taken for one sample may be many."""
    is_array = hasattr(value, "__array__") and isinstance(value, Sized)
    if isinstance(value, str | bytes) or not (is_array or isinstance(value, list | Mapping)):
        return ""
    if isinstance(domain, CodedDomain) and not _holds_samples(value, domain):
        return ""
    given = words.counted(len(value), "value")
    return f"The sampler gave {given} at once, read as one sample. If each is a sample, {_REMEDY}"


def _holds_samples(value: Any, domain: CodedDomain) -> bool:
    for item in islice(value, _ITEMS_TRIED):
        try:
            domain.encode(Batch((list_column([item], index_place),)))
        except InputError:
            continue
        return True
    return False
