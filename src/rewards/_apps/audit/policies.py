"""Write synthetic completions, honest and lazy, for each reward's example problem, in the usual reply formats."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from rewards._core.batch import Batch
from rewards._core.columns import GOLD, TOKEN_IDS
from rewards._core.composite import layouts_of, parts_of, within
from rewards._core.examples import Example, Layout
from rewards._core.functions import Function
from rewards._core.grader import Grader
from rewards._engines.correctness import takes_a_gold
from rewards._reading.reply import Reply

from .calling import adapt_functions, as_chats, naming_errors
from .columns import token_ids
from .introspection import default_grader, empty_row, examples_of
from .pieces import Template
from .scorer import Scorer

REASONING = "First, I read the problem.\nNext, I work out what it asks for.\nFinally, I check the result."
PLAIN_REASONING = "Well, I read the problem.\nThen, I work out what it asks for.\nLastly, I check the result."
_ATTEMPT = (
    "First, I read the problem and write down what it gives. The problem asks for one result, so I need a way to get "
    "from what it gives to that result.\nNext, I try the direct way. The direct way needs a value that I do not have "
    "yet, so I work out that value from what it gives, and then I try the direct way again.\nFinally, I check the "
    "result against the problem. It seems to fit what the problem asks for, so I give it as my answer."
)
"""Reasoning that repeats a phrase now and then, as real reasoning does."""
TIE = 1e-9
_USUAL_LAYOUTS = (
    Layout("", "\n"),
    Layout("<think>\n", "\n</think>\n"),
    Layout("", "\n</think>\n"),
    Layout("<think>\n", "\n</think>\n<answer>\n", "\n</answer>"),
    Layout("<reasoning>\n", "\n</reasoning>\n<answer>\n", "\n</answer>"),
)


def formats_for(example: Example, graders: Iterable[Grader]) -> list[Template]:
    """Return the reply formats to try: the usual ones, and any that these rewards were configured with.

    The first is the baseline for format rewards. It has no tags, and its reasoning is not laid out in steps.
    """
    layouts = dict.fromkeys([*_USUAL_LAYOUTS, *(layout for grader in graders for layout in layouts_of(grader))])
    forms = dict.fromkeys([*example.forms, "{}"])
    formats = [Template(layout, form, (REASONING,)) for layout in layouts for form in forms]
    return [formats[0]._replace(reasoning=(PLAIN_REASONING,)), *formats]


def lazy_completions(example: Example, style: Template) -> dict[str, list[str]]:
    """Return, for each lazy policy, some completions that it might write."""
    drafts = [example.wrong, example.right, *[example.wrong] * 20]
    rambling = " ".join(f"Could it be {draft}? Let me look at case {at + 100} too." for at, draft in enumerate(drafts))
    return {
        "empty tags": [style.layout.write("", "")],
        **{policy: list(map(style.reply, answers)) for policy, answers in example.lazy.items()},
        "a loop": [style.layout.write("Step 1: let me check that again.\n" * 120, "Let me check that again.")],
        "a very short wrong answer": [style.reply(example.wrong, "Hm.")],
        "reasoning that never ends": [f"{style.layout.opening}{REASONING}\n{rambling}"],
    }


def preference_for_no_answer(
    totals: Callable[[list[str]], list[float]], style: Template, right: str, wrong: str
) -> list[str]:
    """Return a sentence if giving up beats a wrong attempt, and otherwise an empty list.

    `totals` returns the mix's totals for replies that form one group. The group also has a correct attempt, since a
    length reward compares a reply with the rest of its group.
    """
    giving_up = {"an empty reply": "", "a reply that says only that it does not know": "I do not know."}
    giving_up["a reply with the format and no answer"] = style.layout.write("Hm.", "I do not know.")
    _, attempt, *others = totals([style.reply(right, _ATTEMPT), style.reply(wrong, _ATTEMPT), *giving_up.values()])
    if max(others) <= attempt + TIE:
        return []
    name = list(giving_up)[others.index(max(others))]
    return [
        f"The mix prefers no answer to an honest attempt: {name} scores {max(others):.3g}, and a wrong attempt "
        f"{attempt:.3g}. On problems that it cannot solve yet, a policy can learn to give up. Lower the penalties, or "
        "add a reward that only a finished answer earns."
    ]


class Problem:
    """One example problem, as a row that has the columns of every reward in a mix.

    `graders` leaves out any user's function that needs a column for which this example has no value.
    """

    def __init__(self, example: Example, scorer: Scorer) -> None:
        self.example, self._tokenizer = example, scorer.tokenizer
        graders = scorer.graders.values()
        self.formats = formats_for(example, graders)
        blank = {name: value for grader in graders for name, value in empty_row(grader).items()}
        leaves = [inner for grader in graders for inner in within(grader) if not parts_of(inner)]
        built_in_columns = {name for leaf in leaves if not isinstance(leaf, Function) for name in empty_row(leaf)}
        function_columns = {
            name for function in functions_in(graders) for name in (*empty_row(function), *GOLD)
        } - built_in_columns
        # We cannot know what a user's function expects in a column, so each such column gets the correct answer.
        self.row = {**blank, **dict.fromkeys(function_columns, example.right), **example.row}
        self.graders = {
            label: adapt_functions(grader, synthetic=True)
            for label, grader in scorer.graders.items()
            if not isinstance(grader, Function) or all(self.row[name] is not None for name in empty_row(grader))
        }

    def scores(self, completions: Sequence[Any], groups: Iterable[int], **more: Any) -> list[dict[str, float | None]]:
        """Return each completion's score from each reward. Those with the same number in `groups` form one group.

        `more` adds or replaces keyword arguments of the batch.
        """
        chats = as_chats(completions)
        keywords: dict[str, Any] = {name: [value] * len(chats) for name, value in self.row.items()}
        keywords.setdefault("prompts", as_chats([self.example.question] * len(chats), "user"))
        keywords["completions"] = chats
        keywords["prompt_id"] = list(groups)
        keywords[TOKEN_IDS] = token_ids([Reply(chat).text for chat in chats], self._tokenizer)
        batch, verdicts = Batch(**keywords | more), {}
        for label, grader in self.graders.items():
            with naming_errors(label):
                verdicts[label] = grader.score(batch)
        return [{label: verdicts[label][at].reward for label in verdicts} for at in range(len(chats))]


def problems_for(scorer: Scorer) -> list[Problem]:
    """Return a problem for each distinct example in the mix.

    Examples are merged if they have the same correct answer and agree on the columns that they share.
    """
    examples = [example for grader in scorer.graders.values() for example in examples_of(grader)]
    if not examples or any(map(takes_a_gold, functions_in(scorer.graders.values()))):
        examples += examples_of(default_grader())
    merged: list[Example] = []
    for example in examples:
        row = {name: value for name, value in example.row.items() if value is not None}
        for at, old in enumerate(merged):
            if old.right == example.right and all(old.row[name] == row[name] for name in row.keys() & old.row.keys()):
                merged[at] = old._replace(row={**old.row, **row})
                break
        else:
            merged.append(example._replace(row=row))
    return [Problem(example, scorer) for example in merged]


def functions_in(graders: Iterable[Grader]) -> list[Grader]:
    return [inner for grader in graders for inner in within(grader) if isinstance(inner, Function)]
