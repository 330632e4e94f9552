"""Is this source uniform? Exact tests from about sqrt(n) samples, with error guarantees."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evenly.public import *  # noqa: F403
else:
    from evenly.public import MODULES as _MODULES

    __all__ = list(_MODULES)

    # Each name loads on first use, so that no question waits for the others, and the command is
    # in charge of Ctrl-C while NumPy loads.
    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module 'evenly' has no attribute {name!r}")
        module = import_module(f"evenly.{_MODULES[name]}")
        return globals().setdefault(name, module if name == "textbook" else getattr(module, name))

    def __dir__():
        return __all__
