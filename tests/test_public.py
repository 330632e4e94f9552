import ast
import subprocess
import sys
from pathlib import Path

import evenly
from evenly import public


def test_type_checkers_see_the_names_that_load():
    nodes = ast.walk(ast.parse(Path(public.__file__).read_text()))
    typed = {node.asname for node in nodes if isinstance(node, ast.alias) and node.asname}
    assert typed == set(evenly.__all__)
    assert all(getattr(evenly, name) is not None for name in typed)


def test_a_command_loads_no_other_question():
    code = "import sys, evenly.cli.main; evenly.uniformity([1, 2], 2); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "evenly.questions.uniformity" in loaded
    assert not {"evenly.live", "evenly.planning", "evenly.questions.shape"} & set(loaded)
