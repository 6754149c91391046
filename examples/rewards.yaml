# Parameters for a key of the registry.
- cosine:
    max_len: 16
    min_value_correct: 0.25

# A new key, for a reward of your own.
- concise:
    from: examples.my_rewards.few_lines
    max_lines: 3
