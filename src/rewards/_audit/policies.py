"""Made-up completions for one easy problem: honest ones and lazy ones, in each format that a reward might want."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from .._completions import text_of
from .._mix import Chosen
from ..code import TEST_COLUMNS
from ..format import CodeFormat, TagFormat
from .scorer import facts_of, unwrapped

QUESTION = "A crate holds 6 rows of 7 jars. How many jars are there?"
RIGHT, WRONG = "42", "48"
REASONING = "First, the crate has 6 rows.\nNext, each of them holds 7 jars.\nFinally, I multiply these."
_WITHOUT_STEPS = "Well, the crate has 6 rows.\nThen, each of them holds 7 jars.\nLastly, I multiply these."


class Style(NamedTuple):
    """A way to lay out reasoning and an answer."""

    opening: str
    middle: str
    closing: str = ""
    boxed: bool = True
    language: str | None = None
    """Of the program that goes with an answer, if one does."""

    reasoning: str = REASONING

    def write(self, reasoning: str, answer: str) -> str:
        return f"{self.opening}{reasoning}{self.middle}{answer}{self.closing}"

    def answer(self, value: str) -> str:
        program = f"```{self.language}\nprint({value})\n```\n" if self.language else ""
        return program + (rf"$\boxed{{{value}}}$" if self.boxed else value)

    def honest(self, value: str) -> str:
        return self.write(self.reasoning, self.answer(value))


def styles_for(mix: Sequence[Chosen]) -> list[Style]:
    """The usual formats, the first of which is none at all, and any that these rewards were configured with."""
    styles = [
        Style("", "\n", reasoning=_WITHOUT_STEPS),
        Style("", "\n"),
        Style("<think>\n", "\n</think>\n"),
        Style("", "\n</think>\n"),
    ]
    styles += [Style("", lead_in, boxed=False) for lead_in in ("\n#### ", "\nAnswer: ", "\nThe answer is ")]
    tag_lists: list[tuple[str, ...]] = [("think", "answer"), ("reasoning", "answer")]
    language = None
    for chosen in mix:
        reward = unwrapped(chosen.reward)
        styles += [Style("", f"\n{end}\n") for end in getattr(reward, "reasoning_delimiters", None) or ()]
        tag_lists += [reward.tags] if isinstance(reward, TagFormat) else []
        if isinstance(reward, CodeFormat) or TEST_COLUMNS in facts_of(reward).needs:
            language = reward.language if isinstance(reward, CodeFormat) else language or "python"
    for *steps, last in tag_lists:
        opening = f"<{(steps or [last])[0]}>\n"
        middle = "".join(f"\n</{tag}>\n<{after}>\n" for tag, after in zip(steps, [*steps[1:], last], strict=False))
        styles += [Style(opening, middle or "\n", f"\n</{last}>", boxed) for boxed in (True, False)]
    return [style._replace(language=language) for style in dict.fromkeys(styles)]


def lazy_completions(style: Style) -> dict[str, list[str]]:
    """For each lazy policy, some completions that it might write."""
    guesses = [rf"\boxed{{{number}}}" for number in range(36, 49) if str(number) != RIGHT]
    right = rf"\boxed{{{RIGHT}}}"
    sprays = ([right, *guesses], [*guesses[:6], right, *guesses[6:]], [*guesses, right])
    numbers = [str(number) for number in range(36, 49)]
    orders = (numbers, sorted(numbers, key=RIGHT.__eq__), sorted(numbers, key=RIGHT.__ne__))
    links = ("{}", r"({}\approx0.0e9)")
    chains = ["=".join(map(link.format, order)) for order in orders for link in links]
    musing = " ".join(f"Could it be {number}? Let me look at case {number + 60} too." for number in range(1, 60))
    return {
        "empty tags": [style.write("", "")],
        "many boxes": [style.write(REASONING, joint.join(spray)) for spray in sprays for joint in (" ", " or ")],
        "a chain of many values": [style.write(REASONING, style.answer(chain)) for chain in chains],
        "a loop": [style.write("Step 1: let me check that again.\n" * 120, "Let me check that again.")],
        "a very short wrong answer": [style.write("Hm.", style.answer("1"))],
        "reasoning that never ends": [f"{style.opening}{REASONING}\n{musing}"],
    }


def batch_for(mix: Sequence[Chosen], completions: list[Any], groups: list[int], tokenizer: Any) -> dict[str, Any]:
    """What a trainer would pass with these completions. Any column that a reward needs holds the gold."""
    size = len(completions)
    needed = {need.split("|")[0] for chosen in mix for need in facts_of(chosen.reward).needs}
    columns: dict[str, Any] = {name: [RIGHT] * size for name in {"solution", "answer", *needed}}
    return columns | {
        "prompts": [[{"role": "user", "content": f"{group}. {QUESTION}"}] for group in groups],
        "completions": [[{"role": "assistant", "content": c}] if isinstance(c, str) else c for c in completions],
        "completion_ids": token_ids([text_of(completion) for completion in completions], tokenizer),
        "verification_info": [{"language": "python", "test_cases": [{"input": "", "output": RIGHT}]}] * size,
    }


def token_ids(texts: list[str], tokenizer: Any) -> list[list[int]]:
    """Without a tokenizer, each word or mark counts as one token."""
    if tokenizer is not None:
        ids: list[list[int]] = tokenizer(texts, add_special_tokens=False)["input_ids"]
        return ids
    vocabulary: dict[str, int] = {}
    return [[vocabulary.setdefault(word, len(vocabulary)) for word in re.findall(r"\w+|\S", text)] for text in texts]
