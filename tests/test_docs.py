"""The manual's snippets and the notebook run, and show what they say they show."""

import doctest
import re
import shlex
import sys

import pytest
from support import ROOT, run_python

from rewards import get_reward_funcs
from rewards._apps.cli import main

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_show_real_output_and_links_lead_somewhere(page, monkeypatch):
    if page.name == "code.md" and sys.platform != "linux":
        pytest.skip("the sandbox needs Linux")
    monkeypatch.chdir(ROOT)
    monkeypatch.syspath_prepend(ROOT)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, page.name, str(page), 0)
    assert doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples).failed == 0
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readmes_commands(monkeypatch):
    monkeypatch.chdir(ROOT)
    commands = re.findall(r"(?:^|&& )rewards ([^#&\n]+)", "".join(blocks(ROOT / "README.md", "sh")), re.MULTILINE)
    assert {main(shlex.split(command)) for command in commands} == {0}


@pytest.mark.slow
def test_the_readmes_python(tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    pytest.importorskip("trl")
    (snippet,) = blocks(ROOT / "README.md", "python")
    names = "print(*trainer.reward_func_names)"
    assert run_python("-c", snippet + names, cwd=tmp_path).endswith("accuracy_reward think_format_reward\n")


def test_the_yaml_in_the_manual_builds(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    monkeypatch.syspath_prepend(ROOT)
    for text in blocks(ROOT / "docs" / "configuration.md", "yaml"):
        (tmp_path / "config.yaml").write_text(text, encoding="utf-8")
        assert get_reward_funcs(tmp_path / "config.yaml")


@pytest.mark.slow
def test_the_tour():
    nbclient = pytest.importorskip("nbclient")
    import nbformat

    notebook = nbclient.NotebookClient(nbformat.read(ROOT / "examples" / "tour.ipynb", as_version=4)).execute()
    outputs = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output for output in outputs)
    assert any("Many boxes" in output.get("text/plain", "") for output in outputs)
