"""Our rewards inside TRL's own trainer and script."""

import json
import sys

import pytest
from serving import free_port
from support import ROOT, fence, run_python, stdin_tests

import rewards
from examples.countdown import countdown_reward
from rewards.audit import check

trl = pytest.importorskip("trl")
import pyarrow.parquet  # noqa: E402
from trainer.scripted import scripted_trainer, tiny_model, tokenizer_with  # noqa: E402

CHAT = [{"role": "user", "content": "What is the square root of 12?"}]
GOLD = r"2\sqrt{3}"
RIGHT, WRONG = "<think>\n4*3\n</think>\n\n\\boxed{\\sqrt{12}}<|im_end|>", "<think>\n4\n</think>\n\n\\boxed{2}<|im_end|>"
CUT_OFF = "<think>\nmaybe \\boxed{\\sqrt{12}} but"
MIX = [rewards.accuracy_reward, rewards.reasoning_accuracy_reward, rewards.think_format_reward]


def logged(folder):
    return pyarrow.parquet.read_table(sorted(folder.glob("completions/*.parquet"))[0]).to_pydict()


@pytest.mark.parametrize("setup", ["chat", "plain", "parsed reasoning"])
def test_a_step_gets_the_right_rewards_and_logs_why(setup, tmp_path):
    tokenizer = trl.add_response_schema(tokenizer_with("qwen3")) if setup == "parsed reasoning" else None
    row = {"prompt": CHAT[0]["content"] if setup == "plain" else CHAT, "solution": GOLD}
    mix = [*MIX, rewards.get_cosine_scaled_reward(1), rewards.len_reward]
    trainer = scripted_trainer(tmp_path, mix, row, [[RIGHT, WRONG, CUT_OFF, "No idea."]], tokenizer=tokenizer)
    trainer.train()

    table = logged(tmp_path)
    assert ("reasoning_content" in str(table["completion"])) == (setup == "parsed reasoning")
    assert table["accuracy_reward"] == [1, 0, 0, 0]
    assert table["reasoning_accuracy_reward"] == [1, 0, 0, 0]
    assert table["think_format_reward"] == [1, 1, 0, 0]
    assert table["cosine_scaled_reward"] == [0.5, -0.5, -0.5, -0.5]
    assert (table["gold_parsed"], table["answer_parsed"]) == ([GOLD] * 4, [r"\sqrt{12}", "2", "", ""])
    assert table["reason"] == ["correct", "wrong", "unfinished_reasoning", "no_answer"]
    assert [name for name in table if name.startswith(("len_reward/", "cosine_scaled_reward/"))] == []
    assert table["think_format_reward/reason"] == ["well_formed", "well_formed", "missing_tag", "missing_tag"]
    assert trainer.state.log_history[0]["reasoning_accuracy_reward/reason/unfinished_reasoning"] == 0.5


def look_up(number: int) -> str:
    """Look up a square root.

    Args:
        number: Its square.
    """
    return rf"\boxed{{\sqrt{{{number}}}}}"


def test_with_tools_the_assistants_last_message_is_graded(tmp_path):
    call = '<tool_call>\n{"name": "look_up", "arguments": {"number": 12}}\n</tool_call><|im_end|>'
    turns = [[call, call, RIGHT], [RIGHT, "Done.<|im_end|>"]]
    row = {"prompt": CHAT, "solution": GOLD}
    scripted_trainer(tmp_path, MIX, row, turns, tokenizer=tokenizer_with("qwen3"), tools=[look_up]).train()
    table = logged(tmp_path)
    assert [len(messages) for messages in table["completion"]] == [3, 3, 1]
    assert table["accuracy_reward"] == table["think_format_reward"] == [1, 0, 1]


@pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")
def test_code_rewards_score_a_step(tmp_path):
    row = {"prompt": CHAT, "verification_info": stdin_tests(("2", "4"), ("3", "9"))}
    programs = [fence("print(int(input()) ** 2)"), fence("print(4)"), fence("1 / 0"), "Square it."]
    scripted_trainer(tmp_path, [rewards.code_reward, rewards.binary_code_reward], row, [programs]).train()
    table = logged(tmp_path)
    assert (table["code_reward"], table["binary_code_reward"]) == ([1, 0.5, 0, 0], [1, 0, 0, 0])
    assert table["code_reward/reason"] == ["passed", "wrong_output", "error", "no_code"]


@pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")
def test_a_step_on_maths_and_code_together(tmp_path):
    squares = stdin_tests(("2", "4"), ("3", "9"))
    rows = [
        {"prompt": CHAT, "data_source": "math", "solution": GOLD, "verification_info": None},
        {"prompt": CHAT, "data_source": "apps", "solution": None, "verification_info": squares},
    ]
    mix = rewards.get_reward_funcs(
        {
            "accuracy": None,
            "code": None,
            "verifiable": None,
            "get_routed_reward": {"routes": {"math": "accuracy", "apps": "binary_code"}},
            "cosine": {"max_len": 1, "correct": "verifiable"},
            "get_gated_reward": {"reward": "think_format_reward", "when": "verifiable"},
        }
    )
    assert check(rows, mix).ok
    scripted_trainer(
        tmp_path, mix, rows, [[RIGHT, WRONG, fence("print(int(input()) ** 2)"), fence("print(5)")]]
    ).train()
    table = logged(tmp_path)
    assert table["verifiable_reward"] == table["routed_reward"] == [1, 0, 1, 0]
    assert table["cosine_scaled_reward"] == [0.5, -0.5, 0.5, -0.5]
    assert table["gated_think_format_reward"] == [1, 0, 0, 0]
    assert table["reason"] == ["correct", "wrong", "not_applicable", "not_applicable"]
    assert table["code_reward/reason"] == ["not_applicable", "not_applicable", "passed", "wrong_output"]
    assert table["verifiable_reward/family"] == ["accuracy", "accuracy", "code", "code"]
    assert table["routed_reward/passed"] == ["", "", "2/2", "0/2"]


def test_a_users_own_grader_trains(tmp_path):
    row = {"prompt": CHAT, "nums": [6, 2, 3], "target": 12}
    texts = ["<answer>(6 - 2) * 3</answer><|im_end|>", "<answer>12</answer><|im_end|>"]
    scripted_trainer(tmp_path, [countdown_reward], row, [texts]).train()
    table = logged(tmp_path)
    assert (table["countdown_reward"], table["countdown_reward/reason"]) == ([1, 0], ["correct", "wrong_numbers"])


def test_trls_script_trains_with_rewards_from_yaml_alone(tmp_path):
    tokenizer = tokenizer_with()
    tokenizer.save_pretrained(tmp_path / "model")
    tiny_model(tokenizer).save_pretrained(tmp_path / "model")
    overrides = ["--model_name_or_path", tmp_path / "model", "--output_dir", tmp_path]
    run_python("-c", "from trl.cli import main; main()", "grpo", "--config", "examples/grpo.yaml", *overrides, cwd=ROOT)
    table = logged(tmp_path)
    assert table["reason"] == ["no_answer"] * 2
    # An untrained model fills all 16 tokens, which is the end of this schedule and the very start of the default one.
    assert table["cosine_scaled_reward"] == [-0.5, -0.5]
    assert table["concise"] == [1, 1]


def test_len_reward_puts_a_group_together_across_ranks_and_never_hangs(tmp_path):
    launch = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    run_python(*launch, f"--master-port={free_port()}", ROOT / "tests" / "trainer" / "two_ranks.py", tmp_path)
    first, second = (json.loads((tmp_path / f"{rank}.json").read_text()) for rank in (0, 1))
    alone = rewards.len_reward([r"\boxed{7}"] * 4, ["7"] * 4, completion_ids=[[0] * n for n in (1, 2, 9, 10)])
    assert [a + b for a, b in zip(first["trainer"], second["trainer"], strict=True)] == [alone] * 2  # train, evaluate
    assert (first["routed"], second["routed"]) == ([0.5, -0.5], [0.0, 0.0])
    assert first["by hand"] == first["in a thread"] == [0.5, -0.5]
    assert second["error"] in first["error"]
    assert "on rank 1" in first["error"]
