"""Run by `torchrun` with two processes. Each rank holds half of one group, and writes down what `len_reward` gave."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from scripted import scripted_trainer

from rewards import get_routed_reward, len_reward

rank, folder = int(os.environ["RANK"]), Path(sys.argv[1])
lengths = [(1, 2), (9, 10)][rank]
seen = {"trainer": []}


def measured(completions, **kwargs):
    scores = len_reward([r"\boxed{7}"] * len(completions), **kwargs)  # no right answer is one token long
    seen["trainer"].append(scores)
    return scores


row = {"prompt": "3 + 4 =", "solution": "7"}
trainer = scripted_trainer(folder, [measured], row, [[[40] * length for length in lengths]], ranks=2)
trainer.train()
trainer.evaluate()

batch = {"completions": [r"\boxed{7}"] * 2, "solution": ["7"] * 2, "completion_ids": [[40] * n for n in lengths]}
if rank == 0:
    seen["by hand"] = len_reward(**batch)
    seen["in a thread"] = ThreadPoolExecutor().submit(len_reward, **batch, trainer_state=trainer.state).result()
routed = get_routed_reward({"0": len_reward, "1": "format"})  # so the second rank has no rows for len_reward
seen["routed"] = routed(**batch, data_source=[rank] * 2, trainer_state=trainer.state)
try:
    len_reward(**{**batch, "solution": ["7"] * (2 - rank)}, trainer_state=trainer.state)
except (ValueError, RuntimeError) as error:
    seen["error"] = str(error)
(folder / f"{rank}.json").write_text(json.dumps(seen))
trainer.accelerator.end_training()
