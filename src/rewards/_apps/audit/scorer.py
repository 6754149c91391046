"""Call a mix of rewards on rows of a table, the way a trainer would."""

import functools
import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

from rewards._config import ConfigError
from rewards._config.catalog import DEFAULT
from rewards._config.mix import build_one, choose, read_settings, weights_for
from rewards._config.registry import registry
from rewards._core.abilities import NeedsWholeGroup
from rewards._core.batch import Batch
from rewards._core.columns import as_rows
from rewards._core.composite import within, within_with_rows
from rewards._core.errors import warn_once
from rewards._core.functions import as_grader
from rewards._core.grader import Grader
from rewards._core.verdict import Verdict
from rewards._runtime.loading import loading

from ..files.read import Data, Source
from ..files.records import InputError, Record
from .calling import adapt_functions, call_locating_errors
from .chunks import complete_chunks
from .columns import Columns


class RewardInfo(NamedTuple):
    """A reward's range, and the columns that it needs besides `completions`. In `needs`, `a|b` means either column."""

    low: float
    high: float
    needs: tuple[str, ...]


def list_rewards() -> dict[str, RewardInfo]:
    """Return the range and the required columns of each reward in the registry and in the `REWARDS_CONFIG` file.

    Returns:
        A dict from each reward's name to its lowest score, its highest score and the columns that it needs.

    >>> list_rewards()["accuracy"]
    RewardInfo(low=0.0, high=1.0, needs=('solution|answer',))
    """
    graders = {key: as_grader(build_one(key)) for key in sorted({*registry(), *read_settings()[0]})}
    return {key: RewardInfo(*grader.range, tuple(map(str, grader.columns))) for key, grader in graders.items()}


def load_tokenizer(tokenizer: Any) -> Any:
    """Load a tokenizer from its name or folder. A tokenizer that is already loaded, or `None`, is returned as it is."""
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


class Scorer:
    r"""A mix of rewards as a function that takes a batch of columns and returns a column of scores for each reward.

    It can be pickled, so it can be passed to `datasets.Dataset.map(batched=True)` or to Ray Data's `map_batches`.

    Args:
        rewards: Anything that `get_reward_funcs` takes, or one reward. The default is `accuracy_reward`.
        weights: One weight for each reward. They replace a recipe's `reward_weights`.
        settings: Parameters to set, such as `{"accuracy.rel_tol": 0.01}`.
        tokenizer: A tokenizer or its name. Rewards that count tokens need it if there is no `completion_ids` column.
        completion_column, solution_column, prompt_column: The names of these columns, if they are not the usual ones.

    >>> Scorer(["accuracy"])({"completion": [r"\boxed{2}", r"\boxed{3}"], "solution": ["2", "2"]})
    {'accuracy': [1.0, 0.0]}
    """

    def __init__(
        self,
        rewards: Any = None,
        *,
        weights: Sequence[float] | None = None,
        settings: Mapping[str, Any] | None = None,
        tokenizer: Any = None,
        completion_column: str = "completion",
        solution_column: str | None = None,
        prompt_column: str | None = None,
    ) -> None:
        rewards = DEFAULT if rewards is None else rewards
        is_one = callable(rewards) or (isinstance(rewards, str) and rewards in registry())
        self.mix = choose([rewards] if is_one else rewards, settings)
        labels = [chosen.label for chosen in self.mix]
        if repeated := [label for label in labels if labels.count(label) > 1]:
            raise ConfigError(f"{repeated[0]!r} is asked for twice. Give one of them another name.")
        weights = [chosen.weight for chosen in self.mix] if weights is None else weights
        self.weights = dict(zip(labels, weights_for(len(labels), weights, "weights"), strict=True))
        self.graders = {chosen.label: adapt_functions(as_grader(chosen.reward)) for chosen in self.mix}
        self.tokenizer = load_tokenizer(tokenizer)
        self.columns = Columns(self.graders, self.tokenizer, completion_column, solution_column, prompt_column)
        self._group_rewards = [
            label for label, g in self.graders.items() if any(isinstance(one, NeedsWholeGroup) for one in within(g))
        ]
        # `survey` fills this. It holds pairs, not a dict keyed by `id(grader)`, because ids change with pickling.
        self._group_stats: list[tuple[Grader, Any]] | None = None

    def __call__(self, batch: Mapping[str, Sequence[Any]]) -> dict[str, list[Any]]:
        """Return each reward's scores for the batch. A row that holds a list of samples gets a list of scores."""
        columns = {name: as_rows(name, batch[name]) for name in batch}
        rows = (dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True))
        if faults := self.columns.missing(columns):
            raise InputError(faults[0])
        if self._group_stats is None:
            for label in self._group_rewards:
                warn_once(label, f"{label} sees only this batch of each group. Call `Scorer(...).survey(data)` first.")
        samples = self.columns.samples([Record(row, "row", number) for number, row in enumerate(rows, 1)], columns)
        verdicts = self.verdicts(self.columns.batch(samples, columns), samples)
        return {label: by_row(samples, [verdict.reward for verdict in column]) for label, column in verdicts.items()}

    def survey(self, data: Data | Source) -> Self:
        """Collect group statistics from all of the data, and return this scorer.

        A reward such as `len_reward` compares a row with the rest of its group, which may be in other batches. After
        this call, any batch of the data gets the same scores as in `score`, in this process or another. If the mix has
        no such reward, the data is not read.
        """
        stats: dict[int, Any] = {}
        if self._group_rewards:
            for chunk in complete_chunks(
                data if isinstance(data, Source) else Source(data, self.columns), self.columns
            ):
                samples = self.columns.samples(chunk.records, chunk.columns)
                batch = self.columns.batch(samples, chunk.columns)
                batch.group_stats = stats
                for label in self._group_rewards:
                    call_locating_errors(label, functools.partial(_survey, self.graders[label]), batch, samples)
        inner = [one for grader in self.graders.values() for one in within(grader)]
        self._group_stats = [(one, stats[id(one)]) for one in inner if id(one) in stats]
        return self

    def verdicts(self, batch: Batch, samples: Sequence[Record]) -> dict[str, list[Verdict]]:
        """Return each reward's verdicts on a batch. `samples` gives the rows' locations for error messages."""
        batch.group_stats = {id(grader): stats for grader, stats in self._group_stats or ()}
        return {
            label: call_locating_errors(label, grader.score, batch, samples) for label, grader in self.graders.items()
        }


def _survey(reward: Grader, batch: Batch) -> None:
    """Add the batch to the statistics of each grader in `reward` that needs whole groups."""
    for grader, own, _ in within_with_rows(reward, batch):
        if isinstance(grader, NeedsWholeGroup):
            grader.collect_group_stats(own)


def by_row(samples: Sequence[Record], values: Sequence[Any]) -> list[Any]:
    """Regroup one value per sample into one cell per input row. A row that held a list of samples gets a list."""
    cells: list[Any] = []
    for sample, value in zip(samples, values, strict=True):
        if sample.sample > 1:
            cells[-1].append(value)
        else:
            cells.append([value] if sample.sample else value)
    return cells
