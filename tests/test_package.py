"""The package as a whole: what importing it costs, and what it exports."""

import importlib.metadata
import re
import sys
import tomllib
from pathlib import Path

import pytest
from support import ROOT, run_python

import rewards
from rewards._engines.math.versions import are_usual

FACTORIES = {
    "get_accuracy_reward": (),
    "get_box_reward": (),
    "get_calibration_reward": (),
    "get_choice_reward": (),
    "get_code_format_reward": (),
    "get_code_reward": (),
    "get_cosine_scaled_reward": (10,),
    "get_format_reward": (["a"],),
    "get_gated_reward": ("format", "accuracy"),
    "get_json_match_reward": (),
    "get_json_schema_reward": (),
    "get_sql_reward": (),
    "get_instruction_reward": (),
    "get_judge_reward": ("model", "http://127.0.0.1/v1"),
    "get_language_reward": (),
    "get_len_reward": (),
    "get_overshoot_punishment": (10,),
    "get_point_reward": (),
    "get_qa_reward": (),
    "get_remote_reward": ("http://127.0.0.1:8000",),
    "get_routed_reward": ({"a": "accuracy"},),
    "get_rubric_reward": ("model", "http://127.0.0.1/v1"),
    "get_scaled_reward": ("accuracy", -1, 1),
    "get_weighted_reward": (["accuracy"],),
    "get_repetition_penalty_reward": (),
    "get_soft_overlong_punishment": (10, 2),
    "get_text_similarity_reward": (),
    "get_think_format_reward": (),
    "get_tool_call_reward": (),
    "get_tool_use_penalty": (),
}


def test_import_is_silent_loads_nothing_heavy_and_starts_nothing():
    script = """
import sys
sys.addaudithook(lambda event, _: event in ("subprocess.Popen", "os.fork") and print(event))
import rewards.open_r1, rewards.openrlhf, rewards.server, rewards.slime, rewards.swift, rewards.verl
from rewards import *
heavy = {"sympy", "mpmath", "numpy", "torch", "yaml", "regex", "math_verify", "msgspec", "importlib.metadata"}
print(*sorted(heavy & sys.modules.keys()), end="")
"""
    assert run_python("-W", "error", "-c", script) == ""


@pytest.mark.skipif(not are_usual(), reason="other versions of math-verify are tried in a worker at the first call")
def test_elementary_answers_need_neither_sympy_nor_a_process():
    script = r"""
import sys
sys.addaudithook(lambda event, _: event == "subprocess.Popen" and print(event))
import rewards
print(rewards.accuracy_reward([r"\boxed{\sqrt{8}}", r"\boxed{(x+1)^2}"], [r"2\sqrt2", "x^2+1"]), "sympy" in sys.modules)
"""
    assert run_python("-c", script) == "[1.0, 0.0] False\n"


def test_the_version_is_the_installed_distributions():
    assert rewards.__version__ == importlib.metadata.version("grpo-rewards")


def test_every_extra_that_a_message_names_exists_and_is_on_the_home_page():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    source = "".join(path.read_text(encoding="utf-8") for path in Path(rewards.__file__).parent.rglob("*.py"))
    listed = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs" / "index.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert set(listed) == project["optional-dependencies"].keys() - {"dev"}
    assert {"plot"} <= set(re.findall(r"grpo-rewards\[(\w+)\]", source)) <= set(listed)


def test_every_public_module_is_an_attribute():
    modules = [path.stem for path in Path(rewards.__file__).parent.glob("[a-z]*.py")]
    run_python("-c", f"import rewards; [getattr(rewards, name).__file__ for name in {modules}]")


@pytest.mark.skipif(sys.platform != "linux", reason="uses fork")
def test_a_fork_during_another_threads_first_call_does_not_hang_the_child():
    script = r"""
import os, signal, sys, threading, time
import rewards

importing = threading.Event()
def slow_import(event, arguments):
    if event == "import" and arguments[0] == "mpmath" and not importing.is_set():
        importing.set()
        time.sleep(0.3)
sys.addaudithook(slow_import)
threading.Thread(target=lambda: rewards.grade("1", "1")).start()
importing.wait()
if os.fork() == 0:
    signal.alarm(20)
    os._exit(rewards.grade(r"\boxed{2}", "2").reason != "correct")
print(os.wait()[1])
"""
    assert run_python("-c", script) == "0\n"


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
