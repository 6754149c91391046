"""Call a mix of rewards on rows of a table, the way a trainer would."""

import contextlib
import json
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from .._config import ConfigError
from .._config.catalog import DEFAULT, REGISTRY
from .._config.mix import build_one, choose, read_settings, weights_for
from .._core.batch import Batch
from .._core.columns import GOLD, QUESTION, TOKEN_IDS, as_rows
from .._core.errors import WorkerError, nearest
from .._core.grader import Grader
from .._core.loading import loading
from .._core.parts import FROM_THE_TRAINER, as_grader
from .._core.reply import Reply
from .._core.verdict import Verdict
from .._files.read import InputError, Record
from .guests import hosted

_GOLD_COLUMNS = GOLD.split("|")


class Facts(NamedTuple):
    """A reward's range, and what it needs beside `completions`. In `needs`, `a|b` means either column."""

    low: float
    high: float
    needs: tuple[str, ...]


def list_rewards() -> dict[str, Facts]:
    """Each name in the registry and in REWARDS_CONFIG, with its range and the columns that it needs.

    >>> list_rewards()["accuracy"]
    Facts(low=0.0, high=1.0, needs=('solution|answer',))
    """
    graders = {key: as_grader(build_one(key)) for key in sorted({*REGISTRY, *read_settings()[0]})}
    return {key: Facts(*grader.range, tuple(grader.columns)) for key, grader in graders.items()}


def load_tokenizer(tokenizer: Any) -> Any:
    """A tokenizer from its name or folder. One that is already loaded is returned as it is."""
    if not isinstance(tokenizer, (str, os.PathLike)):
        return tokenizer
    try:
        with loading:
            from transformers import AutoTokenizer
    except ImportError:
        raise InputError('A tokenizer needs transformers: pip install "grpo-rewards[train]"') from None
    try:
        return AutoTokenizer.from_pretrained(tokenizer)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot load the tokenizer {tokenizer}: {str(error).splitlines()[0]}") from None


@contextlib.contextmanager
def blaming(label: str) -> Iterator[None]:
    """Whatever a reward raises becomes an `InputError` that names it."""
    try:
        yield
    except WorkerError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"{label} raised {type(error).__name__}: {error}") from error


def verdicts_of(graders: Mapping[str, Grader], batch: Batch) -> dict[str, list[Verdict]]:
    verdicts = {}
    for label, grader in graders.items():
        with blaming(label):
            verdicts[label] = grader.score(batch)
    return verdicts


class Scorer:
    r"""A mix of rewards as a function from a batch of columns to one column for each reward.

    It pickles, so it can be given to `datasets.Dataset.map(batched=True)` or to Ray Data's `map_batches`.

    Args:
        rewards: Anything that `get_reward_funcs` takes, or one reward.
        weights: One for each reward, in place of a recipe's `reward_weights`.
        tokenizer: A tokenizer or its name, for rewards that count tokens where there is no `completion_ids` column.
        completion_column, solution_column, prompt_column: Where these are, if not under their usual names.

    >>> Scorer(["accuracy"])({"completion": [r"\boxed{2}", r"\boxed{3}"], "solution": ["2", "2"]})
    {'accuracy': [1.0, 0.0]}
    """

    def __init__(
        self,
        rewards: Any = None,
        *,
        weights: Sequence[float] | None = None,
        tokenizer: Any = None,
        completion_column: str = "completion",
        solution_column: str | None = None,
        prompt_column: str | None = None,
    ) -> None:
        rewards = DEFAULT if rewards is None else rewards
        self.mix = choose(
            [rewards] if callable(rewards) or (isinstance(rewards, str) and rewards in REGISTRY) else rewards
        )
        labels = [chosen.label for chosen in self.mix]
        if repeated := [label for label in labels if labels.count(label) > 1]:
            raise ConfigError(f"{repeated[0]!r} is asked for twice. Give one of them another name.")
        weights = [chosen.weight for chosen in self.mix] if weights is None else weights
        self.weights = dict(zip(labels, weights_for(len(labels), weights, "weights"), strict=True))
        self.graders = {chosen.label: hosted(as_grader(chosen.reward)) for chosen in self.mix}
        self.tokenizer = load_tokenizer(tokenizer)
        self._completion_column = completion_column
        self._solution_column, self._prompt_column = solution_column, prompt_column

    def __call__(self, batch: Mapping[str, Sequence[Any]]) -> dict[str, list[float | None]]:
        columns = {name: as_rows(name, batch[name]) for name in batch}
        rows = (dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True))
        records = [Record(row, "row", number) for number, row in enumerate(rows, 1)]
        if faults := self.missing_columns(columns):
            raise InputError(faults[0])
        verdicts = verdicts_of(self.graders, self.batch(records, columns))
        return {label: [verdict.reward for verdict in column] for label, column in verdicts.items()}

    def completion_column(self, columns: Collection[str]) -> str:
        return _among(columns, self._completion_column) or self._completion_column

    def gold_column(self, columns: Collection[str]) -> str | None:
        logged = [name for name in columns if name.endswith("/solution")]  # by a reward of ours, in TRL's logs
        logged += [name for name in columns if name.endswith("/gold_parsed")]
        return self._solution_column or _among(columns, *_GOLD_COLUMNS, *logged)

    def prompt_column(self, columns: Collection[str]) -> str | None:
        return self._prompt_column or _among(columns, "prompt", *QUESTION.split("|"))

    def missing_columns(self, columns: Collection[str], *, with_completions: bool = True) -> list[str]:
        """A line for each column that is needed and is not among these."""
        named = {"solution": self._solution_column, "prompt": self._prompt_column}
        named |= {"completion": self.completion_column(columns)} if with_completions else {}
        faults = [
            f"there is no column {name!r}. {nearest(name, columns)} Name it with --{role}-column."
            for role, name in named.items()
            if name is not None and name not in columns
        ]
        available = {*columns, *(_GOLD_COLUMNS if self.gold_column(columns) else ())}
        available |= {"prompts"} if self.prompt_column(columns) else set()
        for label, grader in self.graders.items():
            for need in grader.columns:
                names = need.split("|")
                if need == TOKEN_IDS:
                    if with_completions and need not in columns and self.tokenizer is None:
                        faults.append(f"{label} counts tokens. Pass --tokenizer, or add `{TOKEN_IDS}`.")
                elif available.isdisjoint([*names, *(name.partition(".")[0] for name in names)]):
                    fix = " Name it with --solution-column." * (names[0] in _GOLD_COLUMNS)
                    wanted = " or ".join(map(repr, names))
                    faults.append(f"{label} needs a column {wanted}. {nearest(names[0], columns)}{fix}")
        return faults

    def batch(self, records: Sequence[Record], columns: Collection[str]) -> Batch:
        """What a trainer would pass for these rows."""
        rows = [record.row for record in records]
        keywords = {name: [row.get(name) for row in rows] for name in columns if name not in FROM_THE_TRAINER}
        if gold := self.gold_column(columns):
            for name in _GOLD_COLUMNS:
                keywords[name] = keywords[gold] if self._solution_column else keywords.get(name, keywords[gold])
        if prompt := self.prompt_column(columns):
            keywords["prompts"] = [decoded(row.get(prompt)) or "" for row in rows]
        keywords.pop("prompt", None)
        keywords.pop(column := self.completion_column(columns), None)
        completions = [_completion(record, column) for record in records]
        if TOKEN_IDS not in keywords and self.tokenizer is not None:
            texts = [Reply(completion).text.encode(errors="replace").decode() for completion in completions]
            keywords[TOKEN_IDS] = self.tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"]
        return Batch(completions, **keywords)


def _among(columns: Collection[str], *names: str) -> str | None:
    """The first of these names that is a column, in any case."""
    folded = {column.lower(): column for column in columns}
    return next((name if name in columns else folded[name.lower()] for name in names if name.lower() in folded), None)


def _completion(record: Record, column: str) -> Any:
    stored: Any = record.row.get(column)
    completion = str(stored) if isinstance(stored, (int, float)) else decoded(stored)
    try:
        Reply(completion)
    except (TypeError, AttributeError):
        found = "missing" if completion is None else "neither text nor a list of messages"
        raise InputError(f"{record.place}: {column!r} is {found}.") from None
    return completion


def decoded(value: Any) -> Any:
    """A chat that TRL stored as a list of JSON strings, as messages."""
    if isinstance(value, list) and value and isinstance(value[0], str):
        try:
            return [json.loads(message) for message in value]
        except (ValueError, TypeError):
            return value
    return value
