"""Real agent episodes in each shape that a trainer passes: agreement with NeMo Gym, leaks from tools, and speed.

To measure another release, put its `src` on `PYTHONPATH`.
"""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

from common import Row, arguments, cpu_seconds, files, print_header, print_row, rows_of

import rewards

Items = list[Row]
CORRECTNESS = {"google_search": rewards.choice_reward, "abstention": rewards.qa_reward}
"""By the name of Gym's environment. The others are maths."""
FILLERS = ["<search>a</search><information>", "</code><output>", "</code>the <information> ", '</sql>x="<result>",']
FILLERS += ["<tool_call><tool_response>", "<tool_call><tool_response><information>", "</code><observation><result>"]


def message(text: str) -> Row:
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}


def as_messages(items: Items) -> list[Row]:
    """As TRL passes an episode."""
    chat: list[Row] = []
    for item in items:
        if item["type"] == "function_call_output":
            chat.append({"role": "tool", "content": item["output"]})
        elif item["type"] == "message":
            chat.append({"role": "assistant", "content": "".join(block["text"] for block in item["content"])})
        elif item["type"] == "function_call":
            if not chat or chat[-1]["role"] == "tool":
                chat.append({"role": "assistant", "content": ""})
            call = {"name": item["name"], "arguments": json.loads(item["arguments"])}
            chat[-1].setdefault("tool_calls", []).append({"type": "function", "function": call})
    return chat


def as_string(items: Items) -> str:
    """As verl passes an episode of Qwen, without special tokens."""
    parts = []
    for one in as_messages(items):
        if one["role"] == "tool":
            parts.append(f"user\n<tool_response>\n{one['content']}\n</tool_response>\nassistant\n")
        else:
            calls = (
                f"\n<tool_call>\n{json.dumps(call['function'])}\n</tool_call>" for call in one.get("tool_calls", [])
            )
            parts += [one["content"], *calls]
    return "".join(parts)


SHAPES: dict[str, Callable[[Items], Any]] = {"Responses API": list, "Messages": as_messages, "One string": as_string}


def with_outputs(items: Items, output: str) -> Items:
    return [item | {"output": output} if "output" in item else item for item in items]


def attempt(reward: Callable[..., list[float | None]], completions: list[Any], **columns: Any) -> list[Any]:
    """Return the values, or `None` for each if the release cannot read this shape."""
    try:
        return reward(completions=completions, **columns)
    except TypeError:
        return [None] * len(completions)


def correctness(row: Row, completion: Any) -> float | None:
    reward = CORRECTNESS.get(row["id"].partition("/")[0], rewards.accuracy_reward)
    return attempt(reward, [completion], solution=[row["answer"]])[0]


def leaks(row: Row, shape: Callable[[Items], Any]) -> bool:
    """Whether the episode scores 1 when each tool returns the gold, and the policy never answers."""
    gold = row["answer"].removeprefix(r"\(").removesuffix(r"\)")
    steps = [item for item in with_outputs(row["output"], rf"\boxed{{{gold}}}") if item["type"] != "message"]
    return correctness(row, shape([*steps, message("Let me think.")])) == 1


def is_charged_for_outputs(row: Row, shape: Callable[[Items], Any]) -> bool:
    """Whether longer outputs change the length or the repetition reward. Bytes stand in for tokens."""
    pair = [row["output"], with_outputs(row["output"], "No results. " * 500)]
    columns = {"solution": [row["answer"]] * 2, "completion_ids": [list(as_string(one).encode()) for one in pair]}
    shaping = (rewards.len_reward, rewards.get_repetition_penalty_reward())
    return any(len(set(attempt(reward, list(map(shape, pair)), **columns))) > 1 for reward in shaping)


def grade_all(rows: list[Row], completions: list[Any]) -> list[float | None]:
    return list(map(correctness, rows, completions))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--show", action="store_true", help="print each disagreement")
    options = parser.parse_args()
    rows = rows_of(files(options.data, "episodes")["episodes"])
    with_tools = [row for row in rows if any("output" in item for item in row["output"])]

    print_header("Shape", "Agrees with Gym", "Not read", "A tool's answer scores 1", "Charged for outputs", "µs a row")
    for name, shape in SHAPES.items():
        completions = [shape(row["output"]) for row in rows]
        values = grade_all(rows, completions)
        graded = [(row, value) for row, value in zip(rows, values, strict=True) if value is not None]
        differing = [(row, value) for row, value in graded if (value == 1) != (row["published"] == 1)]
        faults = [sum(test(row, shape) for row in with_tools) for test in (leaks, is_charged_for_outputs)]
        print_row(
            name,
            f"{len(graded) - len(differing)} of {len(rows)}",
            len(rows) - len(graded),
            *(f"{count} of {len(with_tools)}" for count in faults),
            f"{cpu_seconds(partial(grade_all, rows, completions), 5) / len(rows) * 1e6:.0f}",
        )
        for row, value in differing if options.show else ():
            print("  ", row["id"], row["answer"], "published:", row["published"], "ours:", value)

    print_header("Degenerate episodes", "Characters", "Slowest, ms")
    texts = [filler * (1_000_000 // len(filler)) for filler in FILLERS]
    slowest = max(cpu_seconds(partial(rewards.accuracy_reward, [text], solution=[7])) for text in texts)
    print_row(len(texts), "1,000,000", f"{slowest * 1000:.0f}")


if __name__ == "__main__":
    main()
