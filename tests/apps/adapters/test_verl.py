import json
import re
import subprocess
import sys
from pathlib import Path

import numpy
import pytest
from apps.adapters.callers import Characters, verl_config, verl_data, verl_results
from apps.adapters.mixed import SQUARES, Row
from hypothesis import given, settings
from hypothesis import strategies as st
from support import PIECES, ROOT, box, fence

import rewards.verl
from rewards.verl import compute_score

MATHS = """
    lighteval/MATH DigitalLearningGmbH/MATH-lighteval HuggingFaceH4/MATH-500 math_dapo math math_dapo_reasoning aime24
    numina_aops_forum numina_synthetic_math numina_amc_aime numina_synthetic_amc numina_cn_k12 numina_olympiads
    hiyouga/geometry3k
""".split()
CODE = ["codecontests", "apps", "codeforces", "taco"]
SEARCH = [f"searchR1_{name}" for name in "nq triviaqa popqa hotpotqa 2wikimultihopqa musique bamboogle".split()]
ALIASES = {"target": numpy.array(["Jane Austen", "Austen"], dtype=object)}  # as verl reads them from Parquet
ASSERTED = {"assert_case": ["assert square(2) == 4", "assert square(3) == 9"]}
CALLED = {"inputs": ["2", "3"], "outputs": ["4", "9"], "fn_name": "square"}
PROBLEMS = [
    ("openai/gsm8k", "72", "48 + 24 = 72\n#### 72", "#### 27"),
    ("math_dapo", "34", "So it is 34.\nAnswer: 34", "Answer: 43"),
    *((source, r"\frac12", box("0.5"), box("2")) for source in MATHS),
    *((source, SQUARES, fence("print(int(input()) ** 2)"), box(SQUARES)) for source in CODE),
    *((source, ALIASES, "<answer> Austen </answer>", "<answer> Eliot </answer>") for source in SEARCH),
    ("apps", json.loads(SQUARES), fence("print(int(input()) ** 2)"), fence("print(0)")),
    *(
        ("taco", json.dumps(tests), fence("def square(x): return x * x"), fence("def square(x): return 0"))
        for tests in (CALLED, ASSERTED)
    ),
]
ROWS = [
    Row(source, "", label, response, value)
    for source, label, right, wrong in PROBLEMS
    for response, value in ((right, 1.0), (wrong, 0.0))
]
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")


def test_every_sample_has_the_same_keys_and_no_none():
    samples = [(box("2"), "2"), ("no idea", "2"), (box("2"), None), (box("\ud83d"), ["2"])]
    results = [compute_score("math", text, gold, {}, reward_router_address=None) for text, gold in samples]
    assert [result["score"] for result in results] == [1.0, 0.0, 0.0, 0.0]
    assert [result["reason"] for result in results] == ["correct", "no_answer", "bad_gold", "unreadable_answer"]
    assert [result["pred"] for result in results] == ["2", "", "2", "\\ud83d"]


@pytest.mark.slow
def test_verls_own_loader_finds_it_and_passes_options():
    loader = pytest.importorskip("verl.trainer.ppo.reward")
    from omegaconf import OmegaConf

    options = {"rel_tol": 0.01, "reasoning_delimiters": ["</think>"]}
    function = {"path": "pkg://rewards.verl", "name": "compute_score", "reward_kwargs": options}
    score = loader.get_custom_reward_fn(OmegaConf.create({"reward": {"custom_reward_function": function}}))
    texts = ["</think>" + box("9.8"), "</think>" + box("9"), box("9.8")]
    results = [score(data_source="x", solution_str=text, ground_truth="9.81", extra_info={}) for text in texts]
    assert [result["reason"] for result in results] == ["correct", "wrong", "unfinished_reasoning"]


def test_equal_answers_are_one_vote():
    preds = [compute_score("math", box(answer), "3")["pred"] for answer in ("0.5", r"\frac12", "2/4", "0.6")]
    assert preds == ["0.5", "0.5", "0.5", "0.6"]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_no_answer_raises_on_its_way_to_a_vote(answer):
    assert type(compute_score("math", box(answer), "3")["pred"]) is str


def test_one_setting_gives_dapos_values():
    results = [compute_score("math_dapo", text, "7", wrong_score=-1) for text in (box("7"), box("8"), "")]
    assert [(result["score"], result["acc"]) for result in results] == [(1, 1), (-1, 0), (-1, 0)]


def test_a_misspelt_option_raises():
    with pytest.raises(TypeError, match="Did you mean 'rel_tol'"):
        compute_score("math", box("7"), "7", {}, reltol=0.1)


def test_the_data_source_outranks_the_shape_of_the_gold():
    assert compute_score("apps", box("7"), "7")["score"] == 0
    assert compute_score("a set of my own", box("7"), "7")["score"] == 1


def test_extra_info_supplies_no_gold_and_no_option():
    assert compute_score("mine", box("7"), None, {"answer": "7", "solution": "7"})["reason"] == "bad_gold"
    assert compute_score("mine", box("7.1"), "7", {"rel_tol": 0.5, "completions": box("7"), 3: 4})["score"] == 0


@pytest.mark.slow
@needs_linux
def test_every_source_of_verls_router_is_graded_with_the_same_keys():
    results = verl_results(ROWS)
    assert [result["reward_score"] for result in results] == [row.value for row in ROWS]
    assert {tuple(result["reward_extra_info"]) for result in results} == {("score", "acc", "pred", "reason")}


@pytest.mark.slow
def test_the_rows_above_name_every_source_of_verls_router():
    router = pytest.importorskip("verl.utils.reward_score")
    conditions = re.findall(r"if data_source (?:==|in)(.*?):\n", Path(router.__file__).read_text(), re.DOTALL)
    assert set(re.findall(r'"([^"]+)"', "".join(conditions))) - {row.source for row in ROWS} == {"aime"}  # a prefix


@pytest.mark.slow
@needs_linux
def test_the_batch_manager():
    config = verl_config(wrong_score=-1)
    from verl.trainer.ppo.reward import get_custom_reward_fn
    from verl.workers.reward_manager.batch import BatchRewardManager

    result = BatchRewardManager(Characters(), 0, get_custom_reward_fn(config))(verl_data(ROWS), return_dict=True)
    assert result["reward_tensor"].sum(1).tolist() == [2 * row.value - 1 for row in ROWS]
    assert result["reward_extra_info"]["acc"] == [row.value for row in ROWS]


PRIME = """
import sys
from apps.adapters.callers import Characters, verl_config, verl_data
from apps.adapters.mixed import ROWS
from verl.trainer.ppo.reward import get_custom_reward_fn
from verl.workers.reward_manager.prime import PrimeRewardManager

for path, options in [("pkg://rewards.verl", {}), (sys.argv[1], {"rel_tol": 0.01}), (sys.argv[1], {"reltol": 0.01})]:
    manager = PrimeRewardManager(Characters(), 0, get_custom_reward_fn(verl_config(path, **options)))
    print("scores", manager(verl_data(ROWS[:6])).sum(1).tolist(), flush=True)
"""


@pytest.mark.slow
@needs_linux
def test_the_prime_manager_works_and_a_fault_ends_the_run():
    pytest.importorskip("verl")
    command = [sys.executable, "-c", PRIME, rewards.verl.__file__]  # it forks 64 times, so not in this process
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, cwd=ROOT / "tests")
    scores = [json.loads(found) for found in re.findall("^scores (.*)", done.stdout, re.MULTILINE)]
    assert scores == [[0, 0, 0, 0, 1, 0.5], [1, 0, 0, 0, 1, 0.5]], done.stderr
    assert done.returncode == 1
    assert "Did you mean 'rel_tol'" in done.stderr
