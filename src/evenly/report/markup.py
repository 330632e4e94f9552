"""Answers as HTML fragments, for a notebook and for the report's page. All text is escaped here."""

import html
from collections.abc import Iterable, Sequence

from evenly.core import words
from evenly.core.verdict import Verdict

# A notebook has its own styles and may be dark, so these are inline and set no colour of text.
_CELL = "padding:.3em 1em .3em 0;vertical-align:top;background:none;border:0;"
_TABLE = "border-collapse:collapse;table-layout:auto;font-size:inherit;margin:.6em 0"
_ROW = "background:none;border-top:1px solid #8884"
_BRIEF, _LONG = "text-align:left;white-space:nowrap", "text-align:left;overflow-wrap:anywhere"
_BADGES = {
    Verdict.PASS: "#1a7044",
    Verdict.FAIL: "#b3321a",
    Verdict.TOO_EVEN: "#b3321a",
    Verdict.INCONCLUSIVE: "#76600c",
}


def text(plain: str) -> str:
    return html.escape(words.printable(plain))


def in_capitals(verdict: Verdict) -> str:
    return verdict.upper().replace("_", " ")


def headline(sentence: str, verdict: Verdict | None = None) -> str:
    badge = ""
    if verdict:
        style = (
            f"background:{_BADGES[verdict]};color:#fff;padding:.1em .5em;border-radius:.25em;"
            "margin-right:.3em;white-space:nowrap;print-color-adjust:exact"
        )
        badge = f'<strong style="{style}">{in_capitals(verdict)}</strong> '
    return f'<span style="overflow-wrap:anywhere">{badge}{text(sentence)}</span>'


def rows(entries: Iterable[tuple[str, str]]) -> str:
    return _table(_cell("th", name, _BRIEF) + _cell("td", entry, _LONG) for name, entry in entries)


def figures(cells: Sequence[Sequence[str]]) -> str:
    """A table with headings in its first row and names in its first column."""
    return _table(
        _cell("th", name, "text-align:left")
        + "".join(_cell("td" if row else "th", figure, "text-align:right") for figure in rest)
        for row, (name, *rest) in enumerate(cells)
    )


def ranking(cells: Sequence[Sequence[str]]) -> str:
    """A table with headings in its first row, and a sentence last. A long one scrolls."""
    table = _table(
        "".join(_cell("td" if row else "th", cell, _BRIEF) for cell in rest)
        + _cell("td" if row else "th", last, "text-align:left;min-width:16em")
        for row, (*rest, last) in enumerate(cells)
    )
    return f'<div style="max-height:30em;overflow-y:auto">{table}</div>'


def notes(sentences: Iterable[str]) -> str:
    return f"<p>{' '.join(map(text, sentences))}</p>"


def for_notebook(title: str, details: str = "") -> str:
    """The classes keep MathJax from reading a label's dollar signs as a formula."""
    return f'<div class="tex2jax_ignore mathjax_ignore"><p>{title}</p>{details}</div>'


def _cell(tag: str, content: str, style: str) -> str:
    return f'<{tag} style="{_CELL}{style}">{text(content)}</{tag}>'


def _table(lines: Iterable[str]) -> str:
    body = "".join(f'<tr style="{_ROW}">{line}</tr>' for line in lines)
    return f'<div style="overflow-x:auto"><table style="{_TABLE}">{body}</table></div>'
