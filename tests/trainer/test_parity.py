"""The same names, signatures and values as the installed TRL."""

import doctest
import importlib
import inspect
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT

import rewards

theirs = pytest.importorskip("trl.rewards")

MODULES = theirs._import_structure
token_rows = st.lists(st.lists(st.integers(0, 3), max_size=40) | st.lists(st.integers(0, 2), min_size=150), max_size=4)
bounds = st.floats(-5, 5)


def assert_takes_the_same_calls(ours, original):
    def named(function):
        return [p for p in inspect.signature(function).parameters.values() if p.kind is p.POSITIONAL_OR_KEYWORD]

    assert [p.name for p in named(ours)] == [p.name for p in named(original)]
    for mine, other in zip(named(ours), named(original), strict=True):
        assert other.default is other.empty or mine.default == other.default
    assert ours.__name__ == original.__name__


@pytest.mark.parametrize(("module", "name"), [(module, name) for module, names in MODULES.items() for name in names])
def test_every_name_has_trls_signature_at_trls_path(module, name):
    assert getattr(importlib.import_module(f"rewards.{module}"), name) is getattr(rewards, name)
    assert_takes_the_same_calls(getattr(rewards, name), getattr(theirs, name))


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("get_cosine_scaled_reward", [9]),
        ("get_repetition_penalty_reward", []),
        ("get_soft_overlong_punishment", [9, 3]),
    ],
)
def test_what_factories_return_has_trls_signature(name, arguments):
    assert_takes_the_same_calls(getattr(rewards, name)(*arguments), getattr(theirs, name)(*arguments))


@given(st.lists(st.lists(st.sampled_from(["<think>", "</think>", "\n", " ", "a", "<think"]), max_size=7).map("".join)))
def test_think_format(texts):
    completions = [[{"content": text}] for text in texts]
    closed_once = [text.count("</think>") == 1 for text in texts]
    expected = [score * once for score, once in zip(theirs.think_format_reward(completions), closed_once, strict=True)]
    assert rewards.think_format_reward(completions) == expected


@given(token_rows, st.integers(1, 40), st.data())
def test_soft_overlong(ids, limit, data):
    cache = data.draw(st.integers(0, limit))
    assert rewards.get_soft_overlong_punishment(limit, cache)(ids) == theirs.get_soft_overlong_punishment(limit, cache)(
        ids
    )


@given(token_rows, st.integers(1, 6), st.floats(-3, 0))
def test_repetition(ids, n, penalty):
    assert rewards.get_repetition_penalty_reward(n, penalty)(ids) == theirs.get_repetition_penalty_reward(n, penalty)(
        ids
    )


@given(st.integers(1, 50), st.tuples(bounds, bounds, bounds, bounds), st.integers(0, 70))
def test_cosine_schedule(max_len, values, length):
    batch = [[{"content": r"\boxed{7}"}], [{"content": r"\boxed{8}"}]], ["7", "7"], [[0] * length] * 2
    ours, original = (source.get_cosine_scaled_reward(max_len, *values) for source in (rewards, theirs))
    assert ours(*batch) == original(*batch)


@pytest.mark.parametrize("name", [name for name in theirs.__all__ if callable(getattr(theirs, name))])
def test_trls_documented_examples_give_trls_values(name):
    source = getattr(theirs, name).__doc__.replace("trl.rewards", "rewards").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(source, {}, name, None, 0)
    result = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples)
    assert (result.failed, result.attempted > 0) == (0, True)


def migration_table():
    page = (ROOT / "docs" / "migration.md").read_text(encoding="utf-8")
    return re.findall(r"^\| `(.+?)` \| `(.+?)` \| ([01]\.0|None) \| ([01]\.0) \|", page, re.MULTILINE)


@pytest.mark.parametrize(("gold", "text", "in_trl", "here"), migration_table())
def test_the_differences_that_the_manual_lists(gold, text, in_trl, here):
    scores = [source.accuracy_reward([[{"content": text}]], [gold])[0] for source in (theirs, rewards)]
    assert list(map(str, scores)) == [in_trl, here]
