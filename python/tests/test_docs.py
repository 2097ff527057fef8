"""The examples of the manual, the docstrings and the notebook run, and the stubs are true."""

import doctest
import inspect
import os
import re
import subprocess
import sys

import nbclient
import nbformat
import pytest

import pyewah


@pytest.fixture
def beside_examples(root, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(root / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", ["README.md", "python/README.md", "docs/python.md"])
def test_the_examples_of_a_page_run_in_turn(root, page, beside_examples):
    text, names = (root / page).read_text(encoding="utf-8"), {}
    examples = list(re.finditer(r"(?ms)(?<!<!-- not run -->\n)^```python\n(.*?)^```", text))
    assert examples
    for example in examples:
        earlier_lines = "\n" * text.count("\n", 0, example.start(1))
        exec(compile(earlier_lines + example[1], root / page, "exec"), names)


def test_the_examples_of_docstrings_run(beside_examples):
    modules = [module for name, module in sys.modules.items() if name.split(".")[0] == "pyewah"]
    results = [doctest.testmod(module) for module in modules]
    assert sum(it.attempted for it in results) > 0 and sum(it.failed for it in results) == 0


def test_all_that_is_public_has_a_docstring():
    items = {name: getattr(pyewah, name) for name in pyewah.__all__}
    for owner, item in list(items.items()):
        if inspect.isclass(item):
            own = [name for name in vars(item) if not name.startswith("_")]
            items |= {f"{owner}.{name}": getattr(item, name) for name in own}
    documented = {name: item.__doc__ for name, item in items.items() if callable(item) or isinstance(item, property)}
    assert [name for name, text in documented.items() if not text] == []


def test_the_stubs_describe_the_native_module(root, tmp_path):
    command = [sys.executable, "-m", "mypy.stubtest", "--mypy-config-file", root / "python/pyproject.toml"]
    environment = os.environ | {"MYPYPATH": str(root / "python")}
    done = subprocess.run([*command, "pyewah._core"], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_notebook_has_no_outputs_and_draws_its_plots(root):
    notebook = nbformat.read(root / "examples/audiences.ipynb", as_version=4)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)
    nbclient.execute(notebook, cwd=root / "examples")
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 3
    assert not [output for output in outputs if "Warning" in output.get("text", "")]
