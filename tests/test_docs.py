"""Runs every example in the manual and the docstrings."""

import doctest
import importlib
import os
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest

import evenly
from evenly import testing, textbook
from evenly.cli.main import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_python(code, names, place):
    if not code.startswith(">>>"):
        exec(compile(code, place, "exec"), names)
        return
    example = doctest.DocTestParser().get_doctest(code, names, place, place, 0)
    assert not doctest.DocTestRunner(optionflags=FLAGS).run(example, clear_globs=False).failed
    names.update(example.globs)


def run_console(session):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE):
        done = subprocess.run(
            command, shell=True, capture_output=True, text=True, env=os.environ | {"PATH": path}
        )
        printed = done.stdout + done.stderr
        assert "Traceback" not in printed
        assert done.returncode in ((2,) if shown.startswith("Error") else (0, 1, 3)), printed
        assert not shown or doctest.OutputChecker().check_output(shown, printed, FLAGS), printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    blocks = re.findall(r"^```(python|console)\n(.*?)^```", page.read_text(), re.M | re.S)
    for language, code in blocks:
        if language == "python":
            run_python(code, names, page.name)
        else:
            run_console(code)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_docstrings_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for found in pkgutil.walk_packages(evenly.__path__, "evenly."):
        module = importlib.import_module(found.name)
        assert not doctest.testmod(module, extraglobs={"evenly": evenly}, optionflags=FLAGS).failed


def test_the_reference_has_every_public_name_and_flag():
    names = [*evenly.__all__, *testing.__all__, *textbook.__all__]
    options = [option for command in main.commands.values() for option in command.params]
    flags = [flag for option in options for flag in option.opts if flag.startswith("--")]
    listed = set(re.findall(r"[\w-]+", (ROOT / "docs" / "reference.md").read_text()))
    assert not {*names, *flags} - listed
