"""A value that is worked out only if it is read."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar, cast

Value = TypeVar("Value")


class Deferred(Generic[Value]):
    """It compares and pickles by its value."""

    def __init__(self, make: Callable[[], Value] | None, value: Value | None = None) -> None:
        self._make, self._value = make, value

    @property
    def value(self) -> Value:
        if make := self._make:
            self._value, self._make = make(), None
        return cast(Value, self._value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Deferred) and bool(self.value == other.value)

    def __hash__(self) -> int:
        return hash(self.value)

    def __repr__(self) -> str:
        return repr(self.value)

    def __reduce__(self) -> tuple[Any, ...]:
        return Deferred, (None, self.value)
