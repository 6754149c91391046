"""Call a mix of rewards on rows of a table, the way a trainer would."""

import asyncio
import contextlib
import inspect
import json
import math
import os
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from typing import Any, NamedTuple

from .._build import Bound, name_of
from .._catalog import REGISTRY
from .._completions import prompt_text, text_of, texts_of
from .._config import ConfigError, Entry, nearest
from .._errors import WorkerError, as_rows, check_number
from .._mix import ENVIRONMENT_VARIABLE, Chosen, choose, read_settings, resolve
from .._reward import Facts, RewardFunc
from .read import InputError, Record

_TRAINERS_OWN = {"prompts", "completions", "trainer_state", "log_extra", "log_metric"}
_FIRST_STEP = SimpleNamespace(global_step=0, max_steps=1, epoch=0.0)
_PROMPT_COLUMNS = ("prompt", "problem", "question")
_GOLD_COLUMNS = ("solution", "answer")


class Scores(NamedTuple):
    values: list[float | None]
    logged: dict[str, list[Any]]
    """The columns that the reward logged, without its name in front."""


def list_rewards() -> dict[str, Facts]:
    """Each name in the registry and in REWARDS_CONFIG, with its range and the columns that it needs.

    >>> list_rewards()["accuracy"]
    Facts(low=0.0, high=1.0, needs=('solution|answer',))
    """
    settings = read_settings(os.environ.get(ENVIRONMENT_VARIABLE))
    return {key: facts_of(resolve(Entry(key, {}), settings)) for key in sorted({*REGISTRY, *settings})}


def unwrapped(reward: RewardFunc) -> RewardFunc:
    return unwrapped(reward.function) if isinstance(reward, Bound) else reward


def is_ours(reward: RewardFunc) -> bool:
    return isinstance(getattr(unwrapped(reward), "facts", None), Facts)


def facts_of(reward: RewardFunc) -> Facts:
    """A reward of someone else's has no known range, and needs whatever its signature requires."""
    function = unwrapped(reward)
    if isinstance(facts := getattr(function, "facts", None), Facts):
        return facts
    given = _TRAINERS_OWN | set(reward.parameters if isinstance(reward, Bound) else ())
    parameters = inspect.signature(function).parameters.values()
    required = [p.name for p in parameters if p.default is p.empty and p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
    return Facts(-math.inf, math.inf, tuple(name for name in required if name not in given))


def load_tokenizer(tokenizer: Any) -> Any:
    """A tokenizer from its name or folder. One that is already loaded is returned as it is."""
    if not isinstance(tokenizer, (str, os.PathLike)):
        return tokenizer
    try:
        from transformers import AutoTokenizer
    except ImportError:
        raise InputError('A tokenizer needs transformers: pip install "grpo-rewards[train]"') from None
    try:
        return AutoTokenizer.from_pretrained(tokenizer)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot load the tokenizer {tokenizer}: {str(error).splitlines()[0]}") from None


class Scorer:
    r"""A mix of rewards as a function from a batch of columns to one column for each reward.

    It pickles, so it can be given to `datasets.Dataset.map(batched=True)` or to Ray Data's `map_batches`.

    Args:
        rewards: Anything that `get_reward_funcs` takes. A list may also hold callables.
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
        self.mix = _mix_of(["accuracy_reward"] if rewards is None else rewards, weights)
        self.tokenizer = load_tokenizer(tokenizer)
        self._completion_column = completion_column
        self._solution_column, self._prompt_column = solution_column, prompt_column
        self._wants_other_shape: set[str] = set()

    def __call__(self, batch: Mapping[str, Sequence[Any]]) -> dict[str, list[float | None]]:
        columns = {name: as_rows(name, batch[name]) for name in batch}
        rows = (dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True))
        records = [Record(row, "row", number) for number, row in enumerate(rows, 1)]
        if faults := self.missing_columns(columns):
            raise InputError(faults[0])
        keywords = self.keywords(records, columns)
        return {chosen.label: self.call(chosen, keywords).values for chosen in self.mix}

    def completion_column(self, columns: Collection[str]) -> str:
        return _among(columns, self._completion_column) or self._completion_column

    def gold_column(self, columns: Collection[str]) -> str | None:
        logged = [name for name in columns if name.endswith("/solution")]  # by a reward of ours, in TRL's logs
        return self._solution_column or _among(columns, *_GOLD_COLUMNS, *logged)

    def prompt_column(self, columns: Collection[str]) -> str | None:
        return self._prompt_column or _among(columns, *_PROMPT_COLUMNS)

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
        for chosen in self.mix:
            for need in facts_of(chosen.reward).needs:
                if need == "completion_ids":
                    if with_completions and need not in columns and self.tokenizer is None:
                        faults.append(f"{chosen.label} counts tokens. Pass --tokenizer, or add `completion_ids`.")
                elif available.isdisjoint(names := need.split("|")):
                    fix = " Name it with --solution-column." * (names[0] in _GOLD_COLUMNS)
                    wanted = " or ".join(map(repr, names))
                    faults.append(f"{chosen.label} needs a column {wanted}. {nearest(names[0], columns)}{fix}")
        return faults

    def keywords(self, records: Sequence[Record], columns: Collection[str]) -> dict[str, Any]:
        """What a trainer would pass for these rows."""
        rows = [record.row for record in records]
        keywords: dict[str, Any] = {
            name: [row.get(name) for row in rows] for name in columns if name not in _TRAINERS_OWN
        }
        if gold := self.gold_column(columns):
            for name in _GOLD_COLUMNS:
                keywords[name] = keywords[gold] if self._solution_column else keywords.get(name, keywords[gold])
        if prompt := self.prompt_column(columns):
            keywords["prompts"] = [decoded(row.get(prompt)) or "" for row in rows]
        keywords.pop("prompt", None)
        keywords.pop(completion := self.completion_column(columns), None)
        keywords["completions"] = [_completion(record, completion) for record in records]
        if "completion_ids" not in keywords and self.tokenizer is not None:
            texts = [text_of(completion).encode(errors="replace").decode() for completion in keywords["completions"]]
            keywords["completion_ids"] = self.tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"]
        return keywords

    def call(self, chosen: Chosen, keywords: Mapping[str, Any], *, made_up: bool = False) -> Scores:
        """One reward's scores. Whatever it raises becomes an `InputError` that names it."""
        try:
            if is_ours(chosen.reward):
                return _call(chosen.reward, keywords)
            size = len(keywords["completions"])
            keywords = {"prompts": [""] * size, "completion_ids": None, "trainer_state": _FIRST_STEP, **keywords}
            return self._call_in_its_shape(chosen, keywords, made_up)
        except WorkerError:
            raise
        except (Exception, SystemExit) as error:
            raise InputError(f"{chosen.label} raised {type(error).__name__}: {error}") from error

    def _call_in_its_shape(self, chosen: Chosen, keywords: Mapping[str, Any], made_up: bool) -> Scores:
        """Nothing says whether someone else's reward takes chats or plain text, and TRL's take only chats.

        The wrong shape shows by an error, or, for `made_up` chats, by a reward that finds nothing in any of them.
        """
        scores = None
        if chosen.label not in self._wants_other_shape:
            with contextlib.suppress(TypeError, AttributeError, IndexError):
                scores = _call(chosen.reward, keywords)
                if not made_up or any(scores.values):
                    return scores
        try:
            other = _call(chosen.reward, _in_other_shape(keywords))
        except (TypeError, AttributeError, IndexError):
            if scores is None:
                raise
            return scores
        if scores is None:
            self._wants_other_shape.add(chosen.label)
        return other


def _among(columns: Collection[str], *names: str) -> str | None:
    """The first of these names that is a column, in any case."""
    folded = {column.lower(): column for column in columns}
    return next((name if name in columns else folded[name.lower()] for name in names if name.lower() in folded), None)


def _completion(record: Record, column: str) -> Any:
    stored: Any = record.row.get(column)
    completion = str(stored) if isinstance(stored, (int, float)) else decoded(stored)
    try:
        text_of(completion)
    except (TypeError, AttributeError):
        found = "missing" if completion is None else "neither text nor a list of messages"
        raise InputError(f"{record.place}: {column!r} is {found}.") from None
    return completion


def _call(reward: RewardFunc, keywords: Mapping[str, Any]) -> Scores:
    logged: dict[str, list[Any]] = {}

    def log_extra(column: str, values: list[Any]) -> None:
        logged[column.rpartition("/")[2]] = list(values)

    keywords = {**keywords, "log_extra": log_extra, "log_metric": lambda name, value: None}
    parameters = inspect.signature(unwrapped(reward)).parameters
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        keywords = {name: value for name, value in keywords.items() if name in parameters}
    size = len(keywords.get("completions") or keywords.get("completion_ids") or ())
    result: Any = reward(**keywords)
    if inspect.iscoroutine(result):
        with ThreadPoolExecutor(1) as thread:  # a notebook's own loop is already running
            result = thread.submit(asyncio.run, result).result()
    values = [None if value is None or math.isnan(value) else float(value) for value in as_rows("result", result, size)]
    if any(value is not None and math.isinf(value) for value in values):
        raise ValueError("a score is infinite")
    return Scores(values, {column: cells for column, cells in logged.items() if len(cells) == size})


def decoded(value: Any) -> Any:
    """A chat that TRL stored as a list of JSON strings, as messages."""
    if isinstance(value, list) and value and isinstance(value[0], str):
        try:
            return [json.loads(message) for message in value]
        except (ValueError, TypeError):
            return value
    return value


def _in_other_shape(keywords: Mapping[str, Any]) -> dict[str, Any]:
    completions, prompts = keywords["completions"], keywords["prompts"]
    if not isinstance(completions[0], str):
        return {**keywords, "completions": texts_of(completions), "prompts": list(map(prompt_text, prompts))}

    def as_chats(rows: list[Any], role: str) -> list[Any]:
        return [[{"role": role, "content": row}] if isinstance(row, str) else row for row in rows]

    return {**keywords, "completions": as_chats(completions, "assistant"), "prompts": as_chats(prompts, "user")}


def _mix_of(rewards: Any, weights: Sequence[float] | None) -> list[Chosen]:
    if callable(rewards) or (isinstance(rewards, str) and rewards in REGISTRY):
        rewards = [rewards]
    if isinstance(rewards, (list, tuple)):
        mix = [Chosen(name_of(item), item) if callable(item) else choose([item])[0] for item in rewards]
    else:
        mix = choose(rewards)
    labels = [chosen.label for chosen in mix]
    if repeated := [label for label in labels if labels.count(label) > 1]:
        raise ConfigError(f"{repeated[0]!r} is asked for twice. Give one of them another name.")
    if weights is None:
        return mix
    if len(weights) != len(mix):
        raise ValueError(f"There are {len(mix)} rewards but {len(weights)} weights. Pass one for each.")
    for weight in weights:
        check_number("weights[...]", weight)
    return [chosen._replace(weight=float(weight)) for chosen, weight in zip(mix, weights, strict=True)]
