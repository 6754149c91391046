# From the root of the repository: trl grpo --config examples/grpo.yaml
model_name_or_path: HuggingFaceTB/SmolLM2-135M-Instruct
datasets:
  - path: json
    data_files: examples/train.jsonl

# A bare `accuracy_reward` would be TRL's own.
reward_funcs:
  - rewards.accuracy_reward
  - rewards.registry.cosine
  - rewards.registry.concise
reward_weights: [1.0, 0.5, 0.1]
env:
  REWARDS_CONFIG: examples/rewards.yaml

output_dir: outputs/grpo
max_steps: 2
per_device_train_batch_size: 2
num_generations: 2
max_completion_length: 16
use_cpu: true
bf16: false
logging_steps: 1
log_completions: true
save_strategy: "no"
report_to: none
