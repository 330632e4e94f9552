"""Labels of the user's own classes, such as enums. They are stored by name, and given again."""

from collections.abc import Hashable, Iterable, Iterator
from enum import Enum
from typing import Any

from evenly.core import label_json, words
from evenly.core.errors import InputError

Name = tuple[str, str]
"""Of the class, and of the member or object."""


class OwnLabels:
    def __init__(self, labels: Iterable[Hashable] = ()) -> None:
        self.by_name: dict[Name, Hashable] = {}
        self._names: dict[Hashable, Name] = {}
        for label in labels:
            self.to_json(label)
        # A bare size may have counted any member.
        for kind in {type(label) for label in self.by_name.values()}:
            if issubclass(kind, Enum):
                self.to_json(tuple(kind))

    def to_json(self, label: Hashable) -> Any:
        return label_json.to_json(label, self._named)

    def from_json(self, data: Any) -> Any:
        return label_json.from_json(data, self._found)

    def not_enums(self) -> Iterator[Hashable]:
        return (label for label in self.by_name.values() if not isinstance(label, Enum))

    def _named(self, label: Hashable) -> object:
        # Members of two integer enums may be equal.
        if (key := (type(label), label)) not in self._names:
            kind, text = type(label).__name__, repr(label)
            if isinstance(label, Enum):
                text = label.name or text
            elif type(label).__repr__ is object.__repr__:
                text = ""
            if (kind, text) in self.by_name:
                text += f"#{len(self.by_name)}"
            self._names[key], self.by_name[kind, text] = (kind, text), label
        return {"object": list(self._names[key])}

    def _found(self, name: Name) -> Hashable:
        if name not in self.by_name:
            raise not_given(*name)
        return self.by_name[name]


def not_given(kind: str, member: str) -> InputError:
    return InputError(
        words.printable(
            f"it has labels of your class {kind} ({member}), which no file can hold: give them "
            "again as domain= or weights=. For a bare size, give the class or a list as domain="
        )
    )
