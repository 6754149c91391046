"""The package as a whole: what importing it costs, and what it exports."""

import pytest
from support import ROOT, run_python

import rewards

FACTORIES = {
    "get_accuracy_reward": (),
    "get_code_format_reward": (),
    "get_code_reward": (),
    "get_cosine_scaled_reward": (10,),
    "get_format_reward": (["a"],),
    "get_overshoot_punishment": (10,),
    "get_repetition_penalty_reward": (),
    "get_soft_overlong_punishment": (10, 2),
    "get_think_format_reward": (),
}


def test_import_is_silent_loads_nothing_heavy_and_starts_nothing():
    script = """
import sys
sys.addaudithook(lambda event, _: event in ("subprocess.Popen", "os.fork") and print(event))
import rewards.open_r1, rewards.verl
from rewards import *
print(*sorted({"sympy", "mpmath", "numpy", "torch", "yaml", "regex", "math_verify"} & sys.modules.keys()), end="")
"""
    assert run_python("-W", "error", "-c", script) == ""


def test_elementary_answers_need_neither_sympy_nor_a_process():
    script = r"""
import sys
sys.addaudithook(lambda event, _: event == "subprocess.Popen" and print(event))
import rewards
print(rewards.accuracy_reward([r"\boxed{\sqrt{8}}", r"\boxed{(x+1)^2}"], [r"2\sqrt2", "x^2+1"]), "sympy" in sys.modules)
"""
    assert run_python("-c", script) == "[1.0, 0.0] False\n"


def test_every_factory_is_exported_and_listed_here():
    assert {name for name in rewards.__all__ if name.startswith("get_")} == {*FACTORIES, "get_reward_funcs"}


@pytest.mark.parametrize("name", FACTORIES)
def test_a_factory_takes_a_name(name):
    assert getattr(rewards, name)(*FACTORIES[name], name="mine").__name__ == "mine"
    with pytest.raises(TypeError, match="`name` must be a string"):
        getattr(rewards, name)(*FACTORIES[name], name=7)


@pytest.mark.parametrize("name", FACTORIES)
def test_a_factory_passed_as_a_reward_says_to_call_it(name):
    with pytest.raises(TypeError, match=rf"Pass `{name}\(\.\.\.\)`"):
        getattr(rewards, name)(prompts=["p"], completions=["c"], completion_ids=[[1]])


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("get_accuracy_reward", {"rel_tol": -1}, "rel_tol"),
        ("get_accuracy_reward", {"rel_tol": 5}, "For 1%, pass 0.01"),
        ("get_accuracy_reward", {"gold_lists": "some"}, "'any', 'all'"),
        ("get_accuracy_reward", {"reasoning_delimiters": "</think>"}, "list of strings"),
        ("get_accuracy_reward", {"reasoning_delimiters": [""]}, "empty"),
        ("get_accuracy_reward", {"timeout": 0}, "above 0"),
        ("get_accuracy_reward", {"require_box": "yes"}, "true or false"),
        ("get_cosine_scaled_reward", {"max_len": 0}, "max_len"),
        ("get_cosine_scaled_reward", {"max_len": 10, "min_len": 10}, "above `min_len`"),
        ("get_cosine_scaled_reward", {"max_len": 10, "min_value_wrong": float("nan")}, "finite"),
        ("get_soft_overlong_punishment", {"max_completion_len": 10, "soft_punish_cache": 11}, "cannot be longer"),
        ("get_overshoot_punishment", {"max_length": 1.5}, "whole number"),
        ("get_repetition_penalty_reward", {"ngram_size": 0}, "at least 1"),
        ("get_repetition_penalty_reward", {"max_penalty": 1.5}, "max_penalty 1.5 should not be positive"),
        ("get_format_reward", {"tags": ["<think>"]}, "without brackets"),
        ("get_code_reward", {"provider_type": "e2b"}, "only provider is 'local'"),
        ("get_code_reward", {"isolation": "off"}, "isolation"),
    ],
)
def test_a_factory_checks_its_arguments(name, arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        getattr(rewards, name)(**arguments)


def test_quickstart_prints_a_reason_for_each_row():
    lines = run_python(ROOT / "examples" / "quickstart.py").splitlines()
    assert lines[0] == "[1.0, 0.0, 1.0, 1.0, 0.0, 0.0, 0.0, None]"
    assert sum("reason=" in line for line in lines) == 8
