"""Train two steps with whichever old TRL is installed, and check each reward's values. `.ci/run` runs this."""

import tempfile

import torch
import trl
from datasets import Dataset
from scripted import tiny_model, tokenizer_with

import rewards

tokenizer = tokenizer_with()
model = tiny_model(tokenizer)
TEXTS = [
    "<think>\n3*4\n</think>\n\\boxed{12}<|im_end|>",
    "Well, " * 20 + "\\boxed{7}<|im_end|>",
]


def generate(input_ids, **options):
    replies = tokenizer(TEXTS, padding=True, padding_side="right", return_tensors="pt").input_ids
    return torch.cat([input_ids, replies], dim=1)


model.generate = generate
mix = rewards.get_reward_funcs(["verifiable", "think_format_reward", "length", "code", {"cosine": {"max_len": 1}}])
row = {"prompt": [{"role": "user", "content": "3*4?"}], "answer": "12", "verification_info": None}
with tempfile.TemporaryDirectory() as folder:
    sizes = {"max_steps": 2, "per_device_train_batch_size": 2, "num_generations": 2, "logging_steps": 1}
    arguments = trl.GRPOConfig(folder, use_cpu=True, bf16=False, beta=0.0, report_to="none", **sizes)
    trainer = trl.GRPOTrainer(model, mix, arguments, Dataset.from_list([row] * 2), processing_class=tokenizer)
    before = model.lm_head.weight.clone()
    trainer.train()

expected = {"verifiable_reward": [1, 0], "think_format_reward": [1, 0], "len_reward": [0.5, -0.5]}
expected["cosine_scaled_reward"] = [0.5, -0.5]
steps = trainer.state.log_history[:2]
for name, (right, wrong) in expected.items():
    assert [step[f"rewards/{name}/mean"] for step in steps] == [(right + wrong) / 2] * 2, (name, steps)
assert all(abs(step["reward_std"] - 4 / 2**0.5) < 1e-4 for step in steps), steps  # of the sums 3 and -1
assert not torch.equal(before, model.lm_head.weight)
print(f"TRL {trl.__version__} trained {trainer.state.global_step} steps")
