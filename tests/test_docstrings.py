"""Every public name is in the API reference, and every public function has a complete docstring.

pytest runs the examples themselves, as doctests.
"""

import doctest
import inspect
import pkgutil
import re

import pytest
from support import ROOT

import rewards
import rewards.audit
import rewards.open_r1
import rewards.server

ADAPTERS = ["openrlhf.reward_func", "slime.reward", "swift.register", "verl.compute_score"]
NAMES = [
    f"{m.__name__}.{name}" for m in (rewards, rewards.audit, rewards.open_r1, rewards.server) for name in m.__all__
]
PUBLIC = {name: pkgutil.resolve_name(name) for name in [*NAMES, *(f"rewards.{name}" for name in ADAPTERS)]}
FUNCTIONS = {value: name for name, value in reversed(PUBLIC.items()) if inspect.isfunction(value)}
# One serves until it is stopped, and the other needs ms-swift. Each has tests of its own.
EXAMPLE_IS_NOT_RUN = {"rewards.server.serve", "rewards.swift.register"}


def section(docstring, title):
    found = re.search(rf"^{title}:\n((?:    .+\n?)+)", docstring, re.MULTILINE)
    return found[1] if found else ""


@pytest.mark.parametrize("name", sorted(FUNCTIONS.values()))
def test_a_public_function_documents_its_arguments_its_result_and_an_example(name):
    function = PUBLIC[name]
    docstring, signature = inspect.getdoc(function), inspect.signature(function)
    assert re.fullmatch(r"[A-Z].+\.", docstring.split("\n\n")[0]), "it must open with a sentence of one line"
    assert re.findall(r"^    \**(\w+):", section(docstring, "Args"), re.MULTILINE) == list(signature.parameters)
    assert bool(section(docstring, "Returns")) == (signature.return_annotation is not None)
    calls = [one for one in doctest.DocTestParser().get_examples(docstring) if f"{function.__name__}(" in one.source]
    assert calls, "it must have an example that calls it"
    assert all(doctest.SKIP in call.options for call in calls) == (name in EXAMPLE_IS_NOT_RUN)


def test_the_reference_lists_every_public_name_once():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    listed = [id(PUBLIC[name]) for name in re.findall(r"^- `(.+)`$", page, re.MULTILINE)]
    assert [name for name, value in PUBLIC.items() if listed.count(id(value)) != 1] == []
