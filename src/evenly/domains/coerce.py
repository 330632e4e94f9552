"""The domain that a Python argument means."""

from collections.abc import Iterable
from numbers import Number

import numpy as np

from evenly.core import words
from evenly.core.column_numbers import whole_number
from evenly.core.errors import InputError
from evenly.domains.base import Domain
from evenly.domains.labels import listed
from evenly.domains.reals import Interval
from evenly.domains.size import Size
from evenly.domains.syntax.parse import parse_domain


def as_finite_domain(spec: object) -> Domain:
    """For a question that counts whole values."""
    if isinstance(domain := as_domain(spec), Interval):
        raise InputError(
            "an interval is a domain only for a test of uniformity or its plan; "
            "two samples of floats are compared with no domain"
        )
    return domain


def as_domain(spec: object) -> Domain:
    """A size, a range, a collection of labels, the text that --domain takes, or a Domain."""
    if isinstance(spec, np.ndarray) and not spec.ndim:
        spec = spec.item()
    if isinstance(spec, Domain):
        return spec
    if isinstance(spec, str):
        return parse_domain(spec)
    if isinstance(spec, Number) and not isinstance(spec, bool):
        if (size := whole_number(spec)) is None:
            raise InputError(
                f"the size of a domain must be an exact integer, such as 1000 or 2**64, "
                f"not {words.label(spec)}"
            )
        return Size(size)
    if isinstance(spec, Iterable) and not isinstance(spec, bytes):
        return listed(spec)
    if isinstance(spec, type) and issubclass(spec, Domain):
        raise InputError(f"the domain needs its arguments: call {spec.__name__}(...)")
    raise InputError(
        "the domain must be a size, a range, a list of labels or a domain such as "
        f"evenly.Tokens(...), not {words.label(spec)}"
    )
