"""Which part of a completion is its answer."""

import pytest

from rewards import grade

FOUND = [
    # the last explicit answer
    (r"\boxed{3}. On reflection it is \boxed{4}.", "4"),
    (r"\fbox{4}", "4"),
    (r"$\boxed 4$", "4"),
    (r"\boxed{\{1, 2\}}", r"\{1, 2\}"),
    (r"\boxed{4} and then \boxed{5", "4"),
    (r"\boxed{4} in \boxed{ } or \boxed{\,}", "4"),
    (r"\boxed{\boxed{4}}", r"\boxed{4}"),
    (r"\boxed{3} <answer>4</answer>", "4"),
    (r"<answer>3</answer> No: \boxed{4}", "4"),
    (r"<answer>It is \boxed{4}.</answer>", "4"),
    ("<answer>We add them. The answer is 4.</answer>", "4"),
    ("<answer>**4**</answer><|im_end|>", "4"),
    ("<answer>4</answer><answer> </answer>", "4"),
    ("<answer>The answer is 3.</answer> No. <answer>4</answer>", "4"),
    ("<answer>So the result is $4$, as expected.</answer>", "4"),
    # statements
    ("Answer: 33<|im_end|>", "33"),
    ("ANSWER: 33", "33"),
    ("The final answer is: $\\frac{1}{2}$. I hope it is correct.", r"\frac{1}{2}"),
    ("The answer is **2/9**.", "2/9"),
    ("**The answer is 7.**", "7"),
    ("**Final Answer: 7**", "7"),
    ("**Answer**: 7", "7"),
    ("### Final Answer\n\n12.5\n", "12.5"),
    ("Answer:\n\\[\n x^2 + 1\n\\]", "x^2 + 1"),
    ("So 6*12=72.\n#### 72", "72"),
    ("#### 72\r\n", "72"),
    ("The answer is 5 because 2 + 3 = 5.", "5"),
    ("The answer to the problem is 1,250.", "1,250"),
    ("The answer is $18.", "$18"),
    ("The answer is 5!", "5!"),
    ("Answer: 33\nThis answer is consistent with the rest.", "33"),
    ("Final answer: We counted $12$ seatings in all.", "12"),
    ("Answer: Tuesday", "Tuesday"),
    ("The answer is (C).", "(C)"),
    # a statement after a box
    (r"\boxed{3}. No, the answer is 4.", "4"),
    (r"\boxed{3}. The answer is correct.", "3"),
    (r"\boxed{3}. The answer is 4 less than the first guess.", "3"),
    (r"\boxed{3}. If the answer is 4, the sum fails.", "3"),
    ("\\boxed{3}\n#### 2. Check the result", "3"),
    ("\\boxed{3}\n#### Verification", "3"),
    # several guesses are one list
    (r"\boxed{3}, \boxed{4}", "3, 4"),
    ("\\[\\boxed{3}\\]\n\n\\[\\boxed{4}\\]", "3, 4"),
    (r"$\boxed{3} \quad \text{or} \quad \boxed{4}$", "3, 4"),
    (r"\boxed{3}. Or maybe \boxed{4}.", "3, 4"),
    (r"\boxed{3} cm or \boxed{4} cm", "3, 4"),
    (r"\boxed{3}" + " " * 5000 + r"\boxed{4}", "3, 4"),
    (r"\boxed{3} \boxed{} \boxed{4}", "3, 4"),
    (r"$x = \boxed{3}$ and $y = \boxed{4}$", "x = 3, y = 4"),
    (r"\boxed{4} or 6", "4, 6"),
    (r"$\boxed{4}$ (or maybe $6$)", "4, 6"),
    (r"\boxed{4}, or 1,000.5.", "4, 1,000.5"),
    (r"\boxed{A} or B", "A, B"),
    ("The answer is 4 or 6.", "4 or 6"),
    ("The answer is 4. Or maybe 6.", "4, 6"),
    (r"\boxed{4} or, in words, four.", "4"),
    (r"\boxed{4} and \boxed{4}", "4"),
    (r"The width is \boxed{3}, so the area is \boxed{12}.", "12"),
    (r"\boxed{3}\% or \boxed{4}\%", "3, 4"),
    (r"\boxed{3} cm and \boxed{4} cm", "3, 4"),
    (r"$\theta = \boxed{3}$ or $\theta = \boxed{4}$", r"\theta = 3, \theta = 4"),
    (r"\boxed{3}, though it could be \boxed{4}", "3, 4"),
    ("- \\boxed{3}\n- \\boxed{4}", "3, 4"),
    (r"\boxed{3}，\boxed{4}", "3, 4"),
    (r"\boxed{3}, giving \boxed{4}", "4"),
    (r"\boxed{3}, no wait, maybe \boxed{4}", "4"),
    (r"\boxed{3}, \boxed{4} \boxed{3, 4}", "3, 4"),
    (r"\boxed{4} or 4 or 6", "4, 4 or 6"),
    (r"\boxed{4}, 6, or 7", "4, 6, or 7"),
    (r"\boxed{Yes} or no", "Yes, no"),
    (r"\boxed{4} hours or 6 hours", "4, 6 hours"),
    (r"\boxed{4} hours, or 240 minutes.", "4"),
    # words round a statement
    ("**Answer:**\n- 5", "5"),
    ("**Answer:**\n-5", "-5"),
    ("####5", "5"),
    ("### ✅ Final Answer\n\n5", "5"),
    ("答案：5", "5"),
    ("The answer is therefore 5.", "5"),
    ("**Answer:** Janet has **5** apples left.", "5 apples"),
    ("The answer is 5. This answer is consistent with $n=3$.", "5"),
    ("The answer is 5. No, the answer is infinitely many.", "infinitely many"),
    ("\\boxed{7}\n### Final Answer\n1. The area is 7.", "7"),
    (r"\boxed{5}. The answer is $5$ m.", "$5$ m"),
    (r"\boxed{5}. The answer is 5!", "5"),
    (r"\boxed{5}. The answer is 5 million.", "5 million"),
    (r"\boxed{5}. A common wrong answer is 4.", "5"),
    (r"\boxed{5}. Without the carry, the answer would be 4.", "5"),
    (r"\boxed{5}. Checked? Answer: yes", "5"),
    (r"\boxed{Amy}. No wait. The answer is Bob.", "Bob"),
    (r"$\boxed 5/2$", "5/2"),
    # reasoning
    (r"<think>\boxed{3}</think> Answer: 4", "4"),
    (r"<think>\boxed{3}</think> I am done.", "3"),
    (r"<think>So \boxed{3}, but wait", None),
    (r"\boxed{3}</think>\boxed{4}", "4"),
    ("<think>The answer is 3.</think> I am done.", None),
    ("<think>The answer is 3.", None),
    # never the last number
    ("We get 3, then 4.", None),
    ("Is the answer 4?", None),
    ("#### Step 4", None),
]


@pytest.mark.parametrize(("completion", "answer"), FOUND, ids=lambda text: str(text)[:60])
def test_finds(completion, answer):
    assert grade(completion, "0").answer == answer


@pytest.mark.parametrize(
    "completion",
    [
        "The answer is not 4.",
        "The answer is 4. Wait, the answer is not 4.",
        "The answer is 4, which may be wrong, or 5.",
        "The answer is 4?",
        "I don't think the answer is 4.",
        "The answer is 3 or the answer is 4.",
        "The answer is a multiple of $4$.",
        "<answer>4</answer> or 6",
        "<answer>It is not $4$.</answer>",
        "<answer>Either $3$ or $4$.</answer>",
        "<answer>There are fewer than $4$ ways.</answer>",
    ],
)
def test_a_denial_or_a_doubt_is_not_paid(completion):
    assert grade(completion, "4").reward == 0.0


def test_one_value_in_two_boxes_is_one_answer():
    assert grade(r"\boxed{\frac12} or \boxed{0.5}", "1/2").reward == 1.0
    assert grade(r"\boxed{\frac13} (or 0.333)", "1/3").reward == 1.0
    assert grade(r"\boxed{\frac12} or \boxed{0.6}", "1/2").reward == 0.0


def test_require_box_takes_no_statement():
    assert grade("Answer: 4", "4", require_box=True).reason == "no_answer"
    assert grade(r"\boxed{4}. The answer is 5.", "4", require_box=True).reason == "correct"
    assert grade("<answer>4</answer>", "4", require_box=True).reason == "correct"


def test_only_what_follows_the_last_of_any_delimiter_counts():
    delimiters = ["</think>", "<|end_of_thought|>"]
    assert grade(r"a</think>\boxed{4}<|end_of_thought|>b", "4", reasoning_delimiters=delimiters).reason == "no_answer"
    assert grade(r"a<|end_of_thought|>b</think>\boxed{4}", "4", reasoning_delimiters=delimiters).reason == "correct"


@pytest.mark.parametrize(
    ("completion", "reason"),
    [
        (r"\boxed{4}", "correct"),
        (r"\boxed{5}", "wrong"),
        ("I give up.", "no_answer"),
        ("<think>Hmm", "unfinished_reasoning"),
        (r"\boxed{4 + }", "unreadable_answer"),
        (r"\boxed{9^{9^{9^9}}}", "too_large"),
    ],
)
def test_reasons(completion, reason):
    assert grade(completion, "4").reason == reason
