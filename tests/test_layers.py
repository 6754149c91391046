"""The tree shows the design: imports run only downwards, and none forms a cycle."""

import ast
import graphlib
import importlib.util
import shutil
from pathlib import Path

import pytest
from support import run_python

import rewards
from rewards._config.catalog import FAMILIES

PACKAGE = Path(rewards.__file__).parent
LAYERS = [
    ["_runtime"],
    ["_reading"],
    ["_core"],
    ["_engines"],
    ["_config"],
    [*(family.module for family in FAMILIES), "registry", "open_r1"],
    ["accuracy_rewards", "format_rewards", "other_rewards"],
    ["_apps", "audit", "server", "openrlhf", "slime", "swift", "verl", "__main__"],
]
RANK = {name: at for at, names in enumerate(LAYERS) for name in names}
MODULES = {
    ".".join(("rewards", *path.relative_to(PACKAGE).with_suffix("").parts)).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}


def imports_in(source, package):
    """The project's modules that a source imports: relative or absolute, at the top, in a function or for typing."""
    names = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            names |= {f"{base}.{alias.name}" if f"{base}.{alias.name}" in MODULES else base for alias in node.names}
    return names & MODULES.keys()


GRAPH = {
    name: imports_in(path.read_text("utf-8"), name if path.stem == "__init__" else name.rpartition(".")[0])
    for name, path in MODULES.items()
}


@pytest.mark.parametrize(
    "source",
    [
        "import rewards.qa",
        "from rewards import qa",
        "from .. import qa",
        "from ..qa import Qa",
        "def late():\n    from rewards.qa import Qa",
    ],
)
def test_every_way_to_import_is_seen(source):
    assert imports_in(source, "rewards._core") == {"rewards.qa"}


def test_imports_run_only_downwards():
    def rank(module):
        return RANK[module.split(".")[1]] if "." in module else len(LAYERS)

    assert [(name, other) for name in GRAPH for other in GRAPH[name] if rank(other) > rank(name)] == []


def test_there_is_no_cycle():
    assert len(list(graphlib.TopologicalSorter(GRAPH).static_order())) == len(MODULES)


def test_only_the_catalog_loads_our_modules_by_name():
    """The others import a user's module, a worker's in its own process, or the file that verl ran by its path."""
    by_name = {name for name, path in MODULES.items() if "import_module(" in path.read_text("utf-8")}
    others = {"rewards._config.entries", "rewards._runtime.workers", "rewards.verl"}
    assert {name for name in by_name if "._engines.code." not in name} - others == {"rewards._config.catalog"}


def test_there_are_few_private_entries_and_the_tests_mirror_them():
    private = {path.stem for path in PACKAGE.glob("_[a-z]*")}
    assert len(private) <= 7
    assert [name for name in private if not (Path(__file__).parent / name.lstrip("_")).is_dir()] == []


NEW_FAMILY = """
from dataclasses import dataclass
from ._core.abilities import RecognisesRows
from ._core.grader import Grader

@dataclass(frozen=True)
class Rhyme(Grader, RecognisesRows):
    column: str = "rhymes_with"
    columns = property(lambda self: (self.column,))

    def recognises(self, row):
        return bool(row.get("rhymes_with"))

    def grade(self, reply, row):
        return reply.final[-2:] == row["rhymes_with"][-2:]

rhyme_reward = Rhyme()
"""
ITS_LINE = """Family("rhyme", "rhyme_reward", {"rhyme": "rhyme_reward"}, "rhymes_with", routed="rhyme_reward"),"""


def test_a_new_family_is_its_module_and_one_line_of_the_catalog(tmp_path):
    copy = shutil.copytree(PACKAGE, tmp_path / "rewards")
    (copy / "rhyme.py").write_text(NEW_FAMILY)
    catalog = copy / "_config" / "catalog.py"
    catalog.write_text(catalog.read_text("utf-8").replace("FAMILIES = (", "FAMILIES = (" + ITS_LINE), "utf-8")
    script = """
from rewards import *
rows = {"rhymes_with": ["cat", None], "solution": [None, "7"]}
for reward in (rhyme_reward, *get_reward_funcs(["rhyme"]), accuracy_reward, verifiable_reward):
    print(reward(["hat", "7"], **rows), end=" ")
"""
    printed = run_python("-W", "error", "-c", script, cwd=tmp_path)
    assert printed == "[1.0, None] [1.0, None] [None, 1.0] [1.0, 1.0] "
