"""A result as a figure, or as a page. Matplotlib is loaded only when one is asked for."""

from os import PathLike
from typing import TYPE_CHECKING

from evenly.core.atomic import replacing
from evenly.core.errors import InputError
from evenly.report.base import Drawable

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot(result: Drawable) -> "Figure":
    """A matplotlib figure of what explains a result, or of the curves behind `power`.

    It opens no window and leaves pyplot alone. Call its `savefig`, or let a notebook show it.
    """
    from evenly.report.pictures.figure import figure_of

    return figure_of(_drawable(result))


def save_report(result: Drawable, path: str | PathLike[str], command: str = "") -> None:
    """Write the verdict, findings and pictures as one HTML file that needs nothing else.

    Args:
        command: What reproduces the result, to show on the page.
    """
    from evenly.report.pictures.page import page_of

    page = page_of(_drawable(result), command)
    with replacing(path) as file:
        file.write(page.encode())


def _drawable(result: object) -> Drawable:
    if isinstance(result, Drawable):
        return result
    raise InputError(
        f"a picture needs the result of a test or of power, not {type(result).__name__}"
    )
