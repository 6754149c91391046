"""Two steps of GRPO on a CPU, with a model small enough for a laptop. Needs the `train` extra."""

from pathlib import Path

from datasets import load_dataset
from trl import GRPOConfig, GRPOTrainer

from rewards import accuracy_reward, get_cosine_scaled_reward, get_repetition_penalty_reward

MAX_TOKENS = 32

trainer = GRPOTrainer(
    model="HuggingFaceTB/SmolLM2-135M-Instruct",
    reward_funcs=[accuracy_reward, get_cosine_scaled_reward(max_len=MAX_TOKENS), get_repetition_penalty_reward()],
    train_dataset=load_dataset("json", data_files=str(Path(__file__).with_name("train.jsonl")), split="train"),
    args=GRPOConfig(
        output_dir="outputs/train_grpo",
        max_steps=2,
        per_device_train_batch_size=2,
        num_generations=2,
        max_completion_length=MAX_TOKENS,
        use_cpu=True,
        bf16=False,
        logging_steps=1,
        log_completions=True,
        save_strategy="no",
        report_to="none",
    ),
)
trainer.train()
print("To see why each row scored as it did: rewards score outputs/train_grpo")
