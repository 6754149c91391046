"""Write synthetic completions, honest and lazy, for each reward's example problem, in the usual reply formats."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from rewards._config.catalog import DEFAULT
from rewards._config.registry import registry
from rewards._core.batch import Batch
from rewards._core.columns import GOLD, TOKEN_IDS
from rewards._core.composite import layouts_of, parts_of, within
from rewards._core.examples import Example, Layout
from rewards._core.functions import Function, as_grader
from rewards._core.grader import Grader
from rewards._core.verdict import Verdict
from rewards._engines.correctness import takes_a_gold
from rewards._reading.reply import Reply

from ...repetition import word_ids
from .introspection import empty_row, examples_of
from .locate_error import naming_errors
from .scorer import Scorer
from .user_functions import adapt_functions

REASONING = "First, I read the problem.\nNext, I work out what it asks for.\nFinally, I check the result."
PLAIN_REASONING = "Well, I read the problem.\nThen, I work out what it asks for.\nLastly, I check the result."
_USUAL_LAYOUTS = (
    Layout("", "\n"),
    Layout("<think>\n", "\n</think>\n"),
    Layout("", "\n</think>\n"),
    Layout("<think>\n", "\n</think>\n<answer>\n", "\n</answer>"),
    Layout("<reasoning>\n", "\n</reasoning>\n<answer>\n", "\n</answer>"),
)


class Style(NamedTuple):
    """A reply format: the layout of reasoning and answer, the answer's form (with `{}` for it), and the reasoning."""

    layout: Layout
    form: str
    reasoning: str = REASONING

    def write(self, answer: str, reasoning: str | None = None) -> str:
        """Return a whole completion that gives `answer` in this format."""
        return self.layout.write(reasoning or self.reasoning, self.form.replace("{}", answer))


def styles_for(example: Example, graders: Iterable[Grader]) -> list[Style]:
    """Return the reply formats to try: the usual ones, and any that these rewards were configured with.

    The first is the baseline for format rewards. It has no tags, and its reasoning is not laid out in steps.
    """
    layouts = dict.fromkeys([*_USUAL_LAYOUTS, *(layout for grader in graders for layout in layouts_of(grader))])
    styles = [Style(layout, form) for layout in layouts for form in dict.fromkeys([*example.forms, "{}"])]
    return [styles[0]._replace(reasoning=PLAIN_REASONING), *styles]


def lazy_completions(example: Example, style: Style) -> dict[str, list[str]]:
    """Return, for each lazy policy, some completions that it might write."""
    drafts = [example.wrong, example.right, *[example.wrong] * 20]
    rambling = " ".join(f"Could it be {draft}? Let me look at case {at + 100} too." for at, draft in enumerate(drafts))
    return {
        "empty tags": [style.layout.write("", "")],
        **{policy: list(map(style.write, answers)) for policy, answers in example.lazy.items()},
        "a loop": [style.layout.write("Step 1: let me check that again.\n" * 120, "Let me check that again.")],
        "a very short wrong answer": [style.write(example.wrong, "Hm.")],
        "reasoning that never ends": [f"{style.layout.opening}{REASONING}\n{rambling}"],
    }


def default_grader() -> Grader:
    """Return the default reward. Its example and its reading of golds stand in for those of a user's function."""
    return as_grader(registry()[DEFAULT])


class Problem:
    """One example problem, as a row that has the columns of every reward in a mix.

    `graders` leaves out any user's function that needs a column for which this example has no value.
    """

    def __init__(self, example: Example, scorer: Scorer) -> None:
        self.example, self._tokenizer = example, scorer.tokenizer
        graders = scorer.graders.values()
        self.styles = styles_for(example, graders)
        blank = {name: value for grader in graders for name, value in empty_row(grader).items()}
        leaves = [inner for grader in graders for inner in within(grader) if not parts_of(inner)]
        built_in_columns = {name for leaf in leaves if not isinstance(leaf, Function) for name in empty_row(leaf)}
        function_columns = {
            name for function in _functions(graders) for name in (*empty_row(function), *GOLD)
        } - built_in_columns
        # We cannot know what a user's function expects in a column, so each such column gets the correct answer.
        self._row = {**blank, **dict.fromkeys(function_columns, example.right), **example.row}
        self.graders = {
            label: adapt_functions(grader, synthetic=True)
            for label, grader in scorer.graders.items()
            if not isinstance(grader, Function) or all(self._row[name] is not None for name in empty_row(grader))
        }

    def verdicts(self, completions: list[Any], groups: Iterable[int], **more: Any) -> dict[str, list[Verdict]]:
        """Score the completions with each reward. Those with the same number in `groups` form one group.

        `more` adds or replaces keyword arguments of the batch.
        """
        chats = [[{"role": "assistant", "content": c}] if isinstance(c, str) else c for c in completions]
        keywords: dict[str, Any] = {name: [value] * len(chats) for name, value in self._row.items()}
        keywords["prompts"] = [[{"role": "user", "content": self.example.question}] for _ in chats]
        keywords["prompt_id"] = list(groups)
        keywords[TOKEN_IDS] = token_ids([Reply(chat).text for chat in chats], self._tokenizer)
        batch, verdicts = Batch(chats, **keywords | more), {}
        for label, grader in self.graders.items():
            with naming_errors(label):
                verdicts[label] = grader.score(batch)
        return verdicts


def problems_for(scorer: Scorer) -> list[Problem]:
    """Return a problem for each distinct example in the mix.

    Examples are merged if they have the same correct answer and agree on the columns that they share.
    """
    examples = [example for grader in scorer.graders.values() for example in examples_of(grader)]
    if not examples or any(map(takes_a_gold, _functions(scorer.graders.values()))):
        examples += examples_of(default_grader())
    merged: list[Example] = []
    for example in examples:
        row = {name: value for name, value in example.row.items() if value is not None}
        at = next((at for at, old in enumerate(merged) if old.right == example.right and _agree(old.row, row)), None)
        if at is None:
            merged.append(example._replace(row=row))
        else:
            merged[at] = merged[at]._replace(row={**merged[at].row, **row})
    return [Problem(example, scorer) for example in merged]


def _agree(row: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    return all(row[name] == other[name] for name in row.keys() & other.keys())


def _functions(graders: Iterable[Grader]) -> list[Grader]:
    return [inner for grader in graders for inner in within(grader) if isinstance(inner, Function)]


def token_ids(texts: list[str], tokenizer: Any) -> list[list[int]]:
    """Tokenize the texts. Without a tokenizer, each word or punctuation mark counts as one token."""
    if tokenizer is not None:
        ids: list[list[int]] = tokenizer(texts, add_special_tokens=False)["input_ids"]
        return ids
    return list(map(word_ids, texts))
