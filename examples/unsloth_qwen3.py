"""Two lines in place of the four reward cells of Unsloth's `Qwen3_(4B)-GRPO` notebook.

They replace `match_format_exactly`, `match_format_approximately`, `check_answer` and `check_numbers`. Pass
`reward_funcs` to its `GRPOTrainer`. Unlike `check_answer`, nothing here accepts a number for being near the gold.
"""

from rewards import get_accuracy_reward, get_format_reward

# The notebook's chat template writes <start_working_out>, hence `prefilled`.
tags = [("<start_working_out>", "<end_working_out>"), ("<SOLUTION>", "</SOLUTION>")]
reward_funcs = [get_format_reward(tags, partial=True, prefilled=True), get_accuracy_reward(answer_tags=tags[1:])]

COMPLETIONS = [
    [{"role": "assistant", "content": text}]
    for text in (
        "3 * 4 = 12<end_working_out><SOLUTION>12.0</SOLUTION>",
        "About 3 * 4<end_working_out><SOLUTION>13</SOLUTION>",
        "Hm.<end_working_out><SOLUTION>12 or 13</SOLUTION>",
        "3 * 4 = 12, I think.<end_working_out>",
        "3 * 4 may be 12, but let me",
    )
]

if __name__ == "__main__":
    for reward in reward_funcs:
        print(reward.__name__, reward(COMPLETIONS, answer=["12"] * len(COMPLETIONS)))
