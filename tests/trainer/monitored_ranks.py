"""Run by `torchrun` with two processes. Each holds half of one group, so neither could compute the figures alone."""

import json
import os
import sys
from pathlib import Path

from scripted import scripted_trainer

from rewards import accuracy_reward, think_format_reward, with_monitor

rank, folder = int(os.environ["RANK"]), Path(sys.argv[1])
replies = [[r"It is \boxed{7}", "No idea"], [r"<think>Hm.</think>\boxed{8}", r"\boxed{7}"]][rank]
calls = []


async def brief(completions, **kwargs):
    calls.append(len(completions))
    return [-len(completion) / 10 for completion in completions]


rewards = with_monitor([accuracy_reward, think_format_reward, brief])
row = {"prompt": "3 + 4 =", "solution": "7"}
trainer = scripted_trainer(folder, rewards, row, [replies], ranks=2, reward_weights=[1.0, 0.7, 2.0])
trainer.train()
(folder / f"{rank}.json").write_text(json.dumps({"calls": calls, **trainer.state.log_history[0]}))
trainer.accelerator.end_training()
