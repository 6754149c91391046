"""Each trainer's own loader and reward path. Only generation is scripted, and a token is a character."""

import asyncio
import sys
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

import pytest

STOP = "<|im_end|>"


class Characters:
    def __call__(self, text, **options):
        import torch

        return {"input_ids": torch.tensor([list(map(ord, text))])}

    def decode(self, ids, **options):
        return "".join(chr(int(one)) for one in ids if one)

    def batch_decode(self, rows, **options):
        return list(map(self.decode, rows))


def verl_config(path="pkg://rewards.verl", manager="naive", **options):
    pytest.importorskip("verl.trainer.ppo.reward")
    from omegaconf import OmegaConf

    function = {"path": str(path), "name": "compute_score", "reward_kwargs": options}
    return OmegaConf.create(
        {"reward": {"custom_reward_function": function, "reward_manager": {"source": "register", "name": manager}}}
    )


def verl_data(rows):
    import numpy
    import torch
    from verl import DataProto

    width = max(len(row.response) for row in rows)
    responses = torch.tensor([list(map(ord, row.response.ljust(width, "\0"))) for row in rows])
    prompts = torch.ones(len(rows), 1, dtype=torch.long)
    tensors = {"prompts": prompts, "responses": responses, "attention_mask": torch.cat([prompts, responses.sign()], 1)}
    objects = {
        "data_source": [row.source for row in rows],
        "reward_model": [{"style": "rule", "ground_truth": row.label} for row in rows],
        "extra_info": [{"split": "train", "question": row.prompt} for row in rows],
    }
    return DataProto.from_dict(tensors, {name: numpy.array(cells, dtype=object) for name, cells in objects.items()})


def verl_results(rows, **settings):
    config = verl_config(**settings)
    from verl.trainer.ppo.reward import load_reward_manager

    async def run():
        manager = load_reward_manager(config, Characters())
        return await asyncio.gather(*(manager.run_single(verl_data([row])) for row in rows))

    return asyncio.run(run())


def openrlhf_results(rows, path_or_url, max_prompt=10_000):
    agent = pytest.importorskip("openrlhf.utils.agent")
    executor, params = agent.SingleTurnAgentExecutor(str(path_or_url)), SimpleNamespace(max_tokens=500, logprobs=None)

    async def run(row):
        async def generate(*args, **kwargs):
            ids = list(map(ord, row.response + STOP))
            return SimpleNamespace(outputs=[SimpleNamespace(token_ids=ids, finish_reason="stop")])

        engine = SimpleNamespace(generate=generate)
        return await executor.execute(row.prompt, row.label, params, max_prompt + 500, Characters(), engine)

    return [asyncio.run(run(row)) for row in rows]


def swift_table(rows, names, folder, *, has_tokens=True):
    """A column for each name, with the plugin loaded and the names looked up as the trainer does it."""
    utils = pytest.importorskip("swift.utils")
    from swift.rewards import orms
    from swift.rl_core.data import GRPOSample
    from swift.rl_core.grpo_algorithm import compute_rewards_per_func

    (folder / "plugin.py").write_text("import rewards.swift\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.delitem(sys.modules, "rewards.swift", raising=False)  # as in a fresh process
        patch.syspath_prepend(folder)  # so that the loader's change to the path is undone
        utils.import_external_file(str(folder / "plugin.py"))
    functions = [orms[name](args=None) for name in names]
    samples = [
        GRPOSample(
            messages=[{"role": "user", "content": row.prompt}, {"role": "assistant", "content": row.response}],
            prompt_id=row.source,
            response_token_ids=[list(map(ord, row.response))] if has_tokens else [],
            extra={"solution": row.label},
        )
        for row in rows
    ]
    table = compute_rewards_per_func(samples, functions, None, "cpu").T.tolist()
    return {type(function).__name__: column for function, column in zip(functions, table, strict=True)}


@dataclass
class Sample:
    """Stands in for slime's, since slime has no release to install."""

    prompt: Any = ""
    response: str = ""
    label: Any = None
    metadata: dict = field(default_factory=dict)
    tokens: list = field(default_factory=list)
    response_length: int = 0
    group_index: int | None = None


def slime_sample(row, **more):
    tokens = list(map(ord, row.prompt + row.response))
    return Sample(row.prompt, row.response + STOP, row.label, tokens=tokens, response_length=len(row.response), **more)
