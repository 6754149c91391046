"""Grade a batch, and print each verdict with its reason."""

from rewards import accuracy_reward, grade

rows = [
    (r"2\sqrt{3}", r"The side is $\boxed{\sqrt{12}}$."),
    (r"2\sqrt{3}", r"The side is $\boxed{2}$."),
    ("6 * 12 = 72\n#### 72", "The answer is **72**."),
    (r"(3, \infty)", r"So $\boxed{x > 3}$."),
    ("4", r"It is \boxed{3} or \boxed{4}."),
    ("4", "<think>Let me try a smaller case first"),
    ("42", r"\boxed{9^{9^{9^9}}}"),
    ("see the proof", r"\boxed{1}"),
]
golds, completions = zip(*rows, strict=True)

print(accuracy_reward(completions, solution=golds))
for gold, completion in rows:
    print(grade(completion, gold))
