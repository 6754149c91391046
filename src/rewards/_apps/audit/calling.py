"""Call rewards without a trainer: adapt a user's function, and turn an exception into one line that names the row."""

import contextlib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any, TypeVar

from rewards._core.batch import Batch
from rewards._core.composite import with_parts
from rewards._core.errors import WorkerError
from rewards._core.functions import Function
from rewards._core.grader import Grader
from rewards._reading.messages import prompt_text

from ..files.records import InputError, Record

_T = TypeVar("_T")
_FIRST_STEP = SimpleNamespace(global_step=0, max_steps=1, epoch=0.0)
_WRONG_SHAPE = re.compile(
    r"string (indices must be|index out of range)|'(str|list)' object has no attribute"
    r"|expected string or bytes-like|(not|got|unhashable type:) [\"']?list\b|can only concatenate list"
)
"""Python's error messages for a string that is used as a list of messages, or the reverse."""


@dataclass(frozen=True)
class AdaptedFunction(Function):
    """A user's function that gets completions in the form it expects, and defaults for a trainer's arguments.

    Some functions expect strings and some expect lists of messages, and a signature does not say which. If the first
    call fails for that reason, the other form is tried.
    """

    synthetic: bool = False
    """Whether `check` or `probe` wrote the completions. If so, the other form is also tried when every score is 0."""
    needs_conversion: dict[bool, bool] = field(default_factory=dict, compare=False, metadata={"read": dict})
    """Whether the function needed the other form in earlier calls. The key is true for strings, false for messages."""

    def result(self, keywords: Mapping[str, Any]) -> Any:
        completions = keywords["completions"]
        keywords = {
            "prompts": [""] * len(completions),
            "completion_ids": None,
            "trainer_state": _FIRST_STEP,
            **keywords,
        }
        is_text = bool(completions) and isinstance(completions[0], str)
        if is_text in self.needs_conversion and not self.synthetic:
            return super().result(_in_other_shape(keywords) if self.needs_conversion[is_text] else keywords)
        results, errors = [], []
        for convert in (False, True):
            try:
                results.append(super().result(_in_other_shape(keywords) if convert else keywords))
            except (TypeError, AttributeError, IndexError) as error:
                if not _WRONG_SHAPE.search(str(error)):
                    raise
                errors.append(error)
                continue
            self.needs_conversion[is_text] = convert
            if not self.synthetic or any(results[-1]):
                break
        if not results:
            raise errors[0]
        return results[-1]


def adapt_functions(grader: Grader, *, synthetic: bool = False) -> Grader:
    """Return a copy of the grader in which each user's function is an `AdaptedFunction`."""
    if isinstance(grader, Function):
        return AdaptedFunction(grader.function, grader.fixed, synthetic, name=grader.name)
    return with_parts(grader, lambda part: adapt_functions(part, synthetic=synthetic))


def _in_other_shape(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments with completions and prompts converted from messages to strings, or the reverse."""
    completions, prompts = keywords["completions"], keywords["prompts"]
    if not all(isinstance(completion, str) for completion in completions[:1]):
        texts = [reply.text for reply in Batch(completions).replies]
        return {**keywords, "completions": texts, "prompts": list(map(prompt_text, prompts))}
    return {**keywords, "completions": as_chats(completions), "prompts": as_chats(prompts, "user")}


def as_chats(rows: Iterable[Any], role: str = "assistant") -> list[Any]:
    """Turn each text into a chat of one message. A row that is already a chat is left as it is."""
    return [[{"role": role, "content": row}] if isinstance(row, str) else row for row in rows]


@contextlib.contextmanager
def naming_errors(label: str) -> Iterator[None]:
    """Re-raise an exception as an `InputError` that starts with `label`. Faults of the machine are left as they are."""
    try:
        yield
    except (WorkerError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"{label} raised {type(error).__name__}: {error}") from error


def call_locating_errors(label: str, action: Callable[[Batch], _T], batch: Batch, records: Sequence[Record]) -> _T:
    """Return `action(batch)`. If it raises, bisect the batch to find the first row that fails, and name that row.

    If neither half fails by itself, the message names the range of rows.
    """
    try:
        with naming_errors(label):
            return action(batch)
    except InputError as error:
        rows, cause = range(len(batch)), error
    is_caused_by_a_row = not isinstance(cause.__cause__, (OSError, ImportError))
    while len(rows) > 1 and is_caused_by_a_row:
        for half in rows[: len(rows) // 2], rows[len(rows) // 2 :]:
            try:
                with naming_errors(label):
                    action(batch.select(half))
            except InputError as error:
                rows, cause = half, error
                break
        else:
            break
    place = records[rows[0]].place
    if len(rows) > 1:
        place += f" to {records[rows[-1]].number}"
    raise InputError(f"{place}: {cause}") from cause.__cause__
