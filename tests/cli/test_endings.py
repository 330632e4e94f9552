"""Exit code 1 means a failed test, and nothing else."""

import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from evenly.cli.main import main


@pytest.mark.parametrize(
    ("error", "code"),
    [
        (ValueError("\x1b[2J"), 70),
        (EOFError(), 70),
        (BaseException("panic"), 70),
        (BrokenPipeError(32, "Broken pipe"), 2),
        (MemoryError(), 2),
        (KeyboardInterrupt(), 130),
    ],
)
def test_no_error_passes_for_a_verdict(error, code, monkeypatch):
    def broken(*_, **__):
        raise error

    monkeypatch.setattr("evenly.plan", broken)
    done = CliRunner().invoke(main, "plan --domain 6 --json")
    assert done.exit_code == code
    message = json.loads(done.stdout)["error"]
    assert done.stderr == ("" if code == 130 else f"Error: {message}\n")
    assert message.isprintable()
    assert (f"{type(error).__name__} at cli/test_endings.py" in message) == (code == 70)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("test absent.txt --domain 6", "absent.txt"),
        ("plan --samples many --domain 6", "many"),
        ("plan --epsilon small", "small"),
        ("plan --colour", "--colour"),
        ("test", "FILES"),
        ("tset", "tset"),
    ],
)
def test_bad_input_is_an_object_under_json(line, cause):
    done = CliRunner().invoke(main, f"{line} --json")
    assert done.exit_code == 2
    assert cause in json.loads(done.stdout)["error"]
    assert cause in done.stderr


def test_a_report_that_fails_leaves_the_result_as_the_one_object(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("evenly.cli.endings.save_report", full)
    line = ["test", "-", "--domain", "a,b", "--json", "--report", str(tmp_path / "page.html")]
    done = CliRunner().invoke(main, line, "a\nb\n")
    assert (done.exit_code, json.loads(done.stdout)["samples"]) == (2, 2)


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("test - --domain 1 2>&-", 0),
        ("test - --domain 1 >&- 2>&-", 0),
        ("test - --domain 1 <&-", 2),
        ("test - --domain a,b --json 2</dev/null", 2),
        ("watch --domain 2^256 2</dev/null", 1),
        ("--help 1</dev/null", 2),
    ],
)
def test_streams_that_are_closed_or_cannot_be_written(line, code):
    command = f'"{sys.executable}" -m evenly {line}'
    done = subprocess.run(command, shell=True, input="0\n", capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (code, False)
    assert done.stdout.startswith("FAIL") == (code == 1)


def started_with_numpy_as(source, tmp_path):
    (tmp_path / "numpy.py").write_text(source)
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    return subprocess.run(
        [sys.executable, "-m", "evenly", "plan", "--domain", "6"],
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
    )


def test_ctrl_c_while_it_loads(tmp_path):
    done = started_with_numpy_as("import signal; signal.raise_signal(signal.SIGINT)", tmp_path)
    assert (done.returncode, done.stderr) == (130, "")


def test_a_broken_installation(tmp_path):
    done = started_with_numpy_as("raise ImportError('built for another Python')", tmp_path)
    assert done.returncode == 70
    assert "built for another Python" in done.stderr
