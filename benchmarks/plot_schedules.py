"""Draw the length schedules for docs/rewards.md: python benchmarks/plot_schedules.py docs/length-schedules.png"""

import sys

import matplotlib.pyplot as plt

import rewards

lengths = range(1, 1301, 5)
ids = [range(length) for length in lengths]
figure, (cosine, relative, penalties) = plt.subplots(1, 3, figsize=(10.5, 3.4), sharey=True, layout="constrained")

for answer, label, colour in (("1", "right", "#1f6fd0"), ("2", "wrong", "#d0601f")):
    batch = {"completions": [rf"\boxed{{{answer}}}"] * len(ids), "solution": ["1"] * len(ids), "completion_ids": ids}
    cosine.plot(lengths, rewards.get_cosine_scaled_reward(1000)(**batch), color=colour, label=label)
    relative.plot(lengths, rewards.len_reward(**batch), "-" if label == "right" else "--", color=colour, label=label)
penalties.plot(lengths, rewards.get_soft_overlong_punishment(1000, 250)(ids), "k", label="soft overlong (1000, 250)")
penalties.plot(lengths, rewards.get_overshoot_punishment(1000)(ids), "k:", label="overshoot (1000)")

titles = ("Cosine, max_len=1000", "len_reward, in a group from 1 to 1,300", "Penalties")
for axes, title in zip((cosine, relative, penalties), titles, strict=True):
    axes.set(title=title, xlabel="Tokens")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(frameon=False)
cosine.set_ylabel("Reward")
figure.savefig(sys.argv[1], dpi=100)
