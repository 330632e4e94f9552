"""What a real browser makes of a report."""

import html
import re
import shutil
import subprocess
from pathlib import Path

import pytest

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
LABELS = ["<script>", "$x$", "</svg><img>", "中文"]


@pytest.mark.skipif(not CHROMIUM, reason="no chromium or google-chrome on the PATH")
@pytest.mark.filterwarnings("error::UserWarning")
def test_labels_appear_as_text(run, tmp_path):
    rows = [LABELS[0]] * 900 + [LABELS[1]] * 100 + LABELS[2:] * 500
    Path("<i>.txt").write_text("\n".join(rows), encoding="utf-8")
    assert (
        run("test <i>.txt --no-order --report out.html --domain", ",".join(LABELS)).exit_code == 1
    )
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    # The browser is to read one local file, so no name resolves.
    flags += ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={tmp_path / 'profile'}"]
    address = (tmp_path / "out.html").as_uri()
    dom = subprocess.check_output([CHROMIUM, *flags, "--dump-dom", address], timeout=120).decode()

    def texts(tag):
        return list(map(html.unescape, re.findall(f"<{tag}\\b[^>]*>([^<]*)</{tag}>", dom)))

    # In the browser's own serialisation, every "<" that is text comes out as "&lt;".
    assert not re.search("<(script|img|i)\\b", dom)
    assert set(LABELS) <= set(texts("text"))
    assert any("'<script>' came up 900 times" in cell and "'$x$'" in cell for cell in texts("td"))
    assert "'<i>.txt'" in texts("pre")[0]
