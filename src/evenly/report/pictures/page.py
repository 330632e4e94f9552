"""A result as one HTML page, with no script and nothing to fetch."""

import io
import threading
import warnings
from importlib.metadata import version
from typing import Any

import matplotlib

from evenly.report import markup
from evenly.report.base import Drawable, Panel
from evenly.report.pictures.style import WIDTH, BrowserSheet, paint

_STYLE = """
body { margin: 0 auto; padding: 1.5rem 1rem; max-width: 64rem; background: #fff; color: #1c2430;
  font: 16px/1.45 system-ui, sans-serif }
h1 { font-size: clamp(1.15rem, 3.2vw, 1.5rem); font-weight: 500; line-height: 1.5; margin-top: 0 }
h2 { font-size: 1.05rem; margin: 0 0 .4rem; overflow-wrap: anywhere }
table { min-width: 100% }
tr > :first-child { width: 1% }
.pictures { display: grid; gap: 2rem 3rem; margin: 2rem 0;
  grid-template-columns: repeat(auto-fill, minmax(min(24rem, 100%), 1fr)) }
figure { margin: 0; max-width: 36rem; break-inside: avoid }
svg { display: block; width: 100%; height: auto }
svg text { font-family: system-ui, sans-serif !important }
@media (max-width: 34rem) { body > div { font-size: .85rem } }
figcaption, footer { color: #515b68; font-size: .875rem; margin-top: .4rem }
pre { margin: 0 0 1rem; padding: .7rem .9rem; background: #f1f4f7; border-radius: .3rem;
  white-space: pre-wrap; overflow-wrap: anywhere }
"""
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_SVG_SETTINGS: Any = {"svg.fonttype": "none", "svg.hashsalt": "evenly", "svg.image_inline": True}
_settings_lock = threading.Lock()


def page_of(result: Drawable, command: str = "") -> str:
    pictures = "\n".join(map(_figure, result.panels()))
    reproduce = f"<h2>To reproduce</h2>\n<pre>{markup.text(command)}</pre>" if command else ""
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{markup.text(result.title())}</title>
<style>{_STYLE}</style>
</head>
<body>
<h1>{result.title_html()}</h1>
{result.details_html()}
<div class="pictures">
{pictures}
</div>
{reproduce}
<footer>evenly {version("evenly")}, with epsilon {result.settings.epsilon:g} (a total variation
distance) and delta {result.settings.delta:g}.</footer>
</body>
</html>
"""


def _figure(panel: Panel) -> str:
    title, caption = markup.text(panel.title), markup.text(panel.caption)
    svg = _svg(panel).replace("<svg", f'<svg role="img" aria-label="{title}"', 1)
    return f"<figure>\n<h2>{title}</h2>\n{svg}<figcaption>{caption}</figcaption>\n</figure>"


def _svg(panel: Panel) -> str:
    """Its text stays text, so the browser's fonts serve for any script that matplotlib's lack."""
    sheet, svg = BrowserSheet((WIDTH, panel.height), layout="constrained"), io.StringIO()
    paint(panel, sheet.add_subplot())
    # Both contexts change the whole process, and matplotlib has no other way to these settings.
    with _settings_lock, matplotlib.rc_context(_SVG_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        blank = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        sheet.savefig(svg, format="svg", dpi=200, facecolor="white", metadata=blank)
    return "<svg" + svg.getvalue().partition("<svg")[2]
