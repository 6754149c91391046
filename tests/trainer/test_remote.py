"""A real GRPOTrainer whose reward is computed by `rewards serve`."""

import contextlib
import threading

import pytest
from serving import Server

from rewards import get_remote_reward

pytest.importorskip("trl")
from trainer.scripted import scripted_trainer, tokenizer_with
from trainer.test_grpo import CHAT, GOLD, RIGHT, WRONG, logged
from trainer.test_opened_reasoning import CLOSES, DRAFT
from transformers import TrainerCallback


def test_training_goes_on_across_a_restart_of_the_server(tmp_path):
    with contextlib.ExitStack() as servers:
        first = servers.enter_context(Server())
        second = threading.Timer(1, lambda: servers.enter_context(Server(port=first.port)))

        class Restart(TrainerCallback):
            def on_step_end(self, args, state, control, **kwargs):
                if state.global_step == 1:
                    first.process.kill()
                    first.process.wait()
                    second.start()

        row = {"prompt": CHAT, "solution": GOLD}
        trainer = scripted_trainer(tmp_path, [get_remote_reward(first.url)], row, [[RIGHT, WRONG], [RIGHT, RIGHT]])
        trainer.args.max_steps = 2
        trainer.add_callback(Restart())
        trainer.train()
        second.join()
    assert [step["reward"] for step in trainer.state.log_history[:2]] == [0.5, 1.0]
    assert logged(tmp_path)["remote_reward/reason"] == ["correct", "wrong"]


@pytest.mark.parametrize("are_marks_dropped", [False, True])
def test_the_server_learns_that_the_template_opened_the_reasoning(are_marks_dropped, tmp_path):
    tokenizer = tokenizer_with("qwen3_5_think")
    if are_marks_dropped:
        tokenizer.add_tokens(["<think>", "</think>"], special_tokens=True)
    with Server() as server:
        row, reward = {"prompt": CHAT, "solution": "7"}, get_remote_reward(server.url)
        scripted_trainer(tmp_path, [reward], row, [[CLOSES, DRAFT]], tokenizer=tokenizer).train()
    assert logged(tmp_path)["remote_reward/reason"] == ["correct", "unfinished_reasoning"]
