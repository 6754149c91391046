# One weighted list for every trainer: name this file in REWARDS_CONFIG.
reward_funcs:
  - verifiable: {rel_tol: 0.01}
  - think_format_reward
reward_weights: [1.0, 0.25]
