"""Rewards for a right maths answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ._completions import THINK_CLOSE, Completion, text_of, texts_of
from ._errors import as_rows, check_choice, check_flag, check_number, check_text, check_texts, warn_once
from ._math.verdict import REASONS, Verdict
from ._reward import Facts, LogExtra, Reward, factory, facts, log_verdicts

GOLD_COLUMNS = "solution|answer"
DEFAULT_TIMEOUT = 2.0


@dataclass(frozen=True)
class AccuracyReward(Reward):
    """The maths verdict with its settings. Every reward that needs to know right from wrong asks one of these."""

    column: str | None = None
    rel_tol: float = 0.0
    require_box: bool = False
    gold_lists: Literal["any", "all"] | None = None
    reasoning_delimiters: tuple[str, ...] | None = None
    timeout: float = DEFAULT_TIMEOUT

    @property
    def facts(self) -> Facts:
        return Facts(0.0, 1.0, (self.column or GOLD_COLUMNS,))

    def __call__(
        self, completions: Sequence[Completion], solution: Sequence[object] | None = None, **kwargs: Any
    ) -> list[float | None]:
        return [verdict.reward for verdict in self.verdicts(texts_of(completions), solution, kwargs)]

    def verdicts(
        self, texts: list[str], solution: Sequence[object] | None, kwargs: Mapping[str, Any], *, bare: bool = False
    ) -> list[Verdict]:
        """Grade a batch, and log it if `kwargs` come from a trainer."""
        from ._math import gold, grading  # a tenth of a second, which `import rewards` does not pay

        stored = self.golds(solution, kwargs, len(texts))
        golds = [gold.read_gold(value, self.gold_lists) for value in stored]
        for value, read in zip(stored, golds, strict=True):
            if read.fault:
                warn_once(read.fault, f"Rows with a gold like {value!r:.80} get the reward None: {read.fault}.")
        rules = grading.Rules(self.rel_tol, self.require_box, self.reasoning_delimiters, self.timeout)
        verdicts = grading.grade_batch(texts, golds, rules)

        def columns() -> dict[str, list[Any]]:
            found = {"gold_parsed": [v.gold for v in verdicts], "answer_parsed": [v.answer for v in verdicts]}
            return {"solution": stored, **found}

        log_verdicts(self.name, kwargs, [verdict.reason for verdict in verdicts], REASONS, columns, bare=bare)
        return verdicts

    def golds(self, solution: Sequence[object] | None, kwargs: Mapping[str, Any], size: int) -> list[Any]:
        """The column of golds, as stored."""
        column = self.column or ("answer" if solution is None else "solution")
        values = solution if column == "solution" else kwargs.get(column)
        if values is None and solution is not None and not kwargs:
            values = solution  # given by position
        if values is None:
            wanted = f"`{self.column}`" if self.column else "`solution` (or `answer`)"
            given = ", ".join(name for name, value in kwargs.items() if isinstance(value, list)) or "none"
            raise TypeError(
                f"{self.name} needs a {wanted} column with the right answers; the other columns given are: {given}. "
                "Rename the data set's column, or name it with get_accuracy_reward(column=...)."
            )
        return as_rows(column, values, size)


_ACCURACY = AccuracyReward("accuracy_reward")


@facts(0.0, 1.0, GOLD_COLUMNS)
def accuracy_reward(
    completions: Sequence[Completion],
    solution: Sequence[object] | None = None,
    log_extra: LogExtra | None = None,
    **kwargs: Any,
) -> list[float | None]:
    r"""1.0 for a right answer, 0.0 for anything else, and `None` where the gold is unreadable.

    The gold is the `solution` column, or `answer` if there is none. `grade` tells why a row scored as it did.

    >>> accuracy_reward([r"So it is \boxed{\sqrt{12}}.", r"\boxed{2}"], solution=[r"2\sqrt{3}"] * 2)
    [1.0, 0.0]
    """
    verdicts = _ACCURACY.verdicts(texts_of(completions), solution, {**kwargs, "log_extra": log_extra}, bare=True)
    return [verdict.reward for verdict in verdicts]


@facts(0.0, 1.0, GOLD_COLUMNS)
def reasoning_accuracy_reward(
    completions: Sequence[Completion],
    solution: Sequence[object] | None = None,
    reasoning_delimiters: Sequence[str] | None = None,
    log_extra: LogExtra | None = None,
    **kwargs: Any,
) -> list[float | None]:
    r"""`accuracy_reward` for what follows the last delimiter (by default `</think>`); 0.0 if reasoning never ends.

    >>> reasoning_accuracy_reward([r"<think>3*4</think> \boxed{12}", r"<think>\boxed{12}"], solution=[12, 12])
    [1.0, 0.0]
    """
    delimiters = [THINK_CLOSE] if reasoning_delimiters is None else reasoning_delimiters
    return get_accuracy_reward(reasoning_delimiters=delimiters)(completions, solution, log_extra=log_extra, **kwargs)


@factory
def get_accuracy_reward(
    *,
    column: str | None = None,
    rel_tol: float | None = None,
    require_box: bool = False,
    gold_lists: Literal["any", "all"] | None = None,
    reasoning_delimiters: Sequence[str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    name: str | None = None,
) -> AccuracyReward:
    r"""`accuracy_reward`, configured.

    Args:
        column: Where the gold is. By default `solution`, or `answer` if there is none.
        rel_tol: Also pay a number within this fraction of the gold.
        require_box: Take only a box or an `<answer>` block, and no plain statement such as `Answer: 33`.
        gold_lists: Whether a gold that is a list of several needs `"any"` or `"all"` of them.
        reasoning_delimiters: Grade only what follows the last of these, as `reasoning_accuracy_reward` does.
        timeout: Seconds for one answer that needs computer algebra.
        name: What the trainer's logs call this reward.

    >>> get_accuracy_reward(column="target", rel_tol=0.01)([r"\boxed{9.8}"], target=["9.81"])
    [1.0]
    """
    if column is not None:
        check_text("column", column)
    if rel_tol is not None:
        check_number("rel_tol", rel_tol, minimum=0)
        if rel_tol >= 1:
            raise ValueError(f"`rel_tol` is a fraction and must be below 1, not {rel_tol}. For 1%, pass 0.01.")
    check_flag("require_box", require_box)
    check_choice("gold_lists", gold_lists, ("any", "all", None))
    check_number("timeout", timeout, positive=True)
    delimiters = None if reasoning_delimiters is None else check_texts("reasoning_delimiters", reasoning_delimiters)
    if name is None:
        name = "reasoning_accuracy_reward" if delimiters else "accuracy_reward"
    return AccuracyReward(name, column, float(rel_tol or 0), require_box, gold_lists, delimiters, float(timeout))


def grade(
    completion: Completion,
    gold: object,
    *,
    rel_tol: float | None = None,
    require_box: bool = False,
    gold_lists: Literal["any", "all"] | None = None,
    reasoning_delimiters: Sequence[str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Verdict:
    r"""Grade one completion and say why. The options are those of `get_accuracy_reward`.

    >>> grade(r"It is \boxed{3} or \boxed{4}.", "4")
    Verdict(reward=0.0, reason='wrong', answer='3, 4', gold='4')
    """
    reward = get_accuracy_reward(
        rel_tol=rel_tol,
        require_box=require_box,
        gold_lists=gold_lists,
        reasoning_delimiters=reasoning_delimiters,
        timeout=timeout,
    )
    return reward.verdicts([text_of(completion)], [gold], {})[0]


def extract_answer(text: str) -> str:
    """The last `<answer>` block without `$`, commas and outer spaces, or `""` if there is none.

    >>> extract_answer("<answer> $1,250 </answer>")
    '1250'
    """
    return _last_block(text).replace("$", "").replace(",", "").strip()


_CORRECTNESS = AccuracyReward("correctness_reward", require_box=True)


@facts(0.0, 2.0, "answer|solution")
def correctness_reward(
    completions: Sequence[Completion], answer: Sequence[object] | None = None, **kwargs: Any
) -> list[float | None]:
    """The GSM8K tutorials' reward: 2.0 if the last `<answer>` block equals the gold in value, else 0.0.

    >>> correctness_reward(["<answer>72.0</answer>", "It is 72."], answer=["#### 72", "#### 72"])
    [2.0, 0.0]
    """
    # Commas stay in the block: `1,2` is not 12.
    blocks = [f"<answer>{_last_block(text)}</answer>" for text in texts_of(completions)]
    golds = kwargs.get("solution") if answer is None else answer
    verdicts = _CORRECTNESS.verdicts(blocks, golds, kwargs)
    return [None if verdict.reward is None else 2.0 * verdict.reward for verdict in verdicts]


def _last_block(text: str) -> str:
    start = text.rfind("<answer>", 0, max(0, text.rfind("</answer>")))
    return "" if start < 0 else text[start + len("<answer>") : text.index("</answer>", start)]
