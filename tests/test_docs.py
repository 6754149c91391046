"""The manual's snippets and the notebook run, and show what they say they show."""

import doctest
import os
import re
import shlex
import shutil
import sys
import sysconfig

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
def test_the_tutorial_runs_offline_and_shows_what_its_text_says(tmp_path, monkeypatch):
    pytest.importorskip("trl")
    nbclient = pytest.importorskip("nbclient")
    import nbformat

    notebook = nbformat.read(ROOT / "examples" / "tutorial.ipynb", as_version=4)
    assert all(cell.execution_count for cell in notebook.cells if cell.cell_type == "code"), "save it with its outputs"
    shutil.copy(ROOT / "examples" / "tiny_policy.py", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    nbclient.NotebookClient(notebook).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    printed = "".join(output.get("text", "") for output in outputs)
    for finding in ["Fault: 1 of 36 rows", "Fault: Format outweighs", "No faults found", "Advantage from accuracy"]:
        assert finding in printed
    rows = re.findall(r"^((?:rewards|monitor)/\S+) +(\S+) +(\S+)$", printed, re.MULTILINE)
    first, last = ({row[0]: float(row[column]) for row in rows} for column in (1, 2))
    assert all(
        last[name] > first[name] for name in ["rewards/accuracy_reward/mean", "rewards/think_format_reward/mean"]
    )
    assert last["monitor/advantage_share/accuracy_reward"] > 0.5
    assert first["monitor/inverted"] == last["monitor/inverted"] == 0
    assert "image/png" in outputs[-1]["data"]
