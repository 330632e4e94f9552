"""Is this source uniform? Exact tests from about sqrt(n) samples, with error guarantees."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evenly.public import *  # noqa: F403
else:
    # Names load on first use, so that the command is in charge of Ctrl-C while NumPy loads.
    def __getattr__(name):
        public = import_module("evenly.public")
        if name != "__all__" and name not in getattr(public, "__all__", ()):
            raise AttributeError(f"module 'evenly' has no attribute {name!r}")
        return globals().setdefault(name, getattr(public, name))

    def __dir__():
        return import_module("evenly.public").__all__
