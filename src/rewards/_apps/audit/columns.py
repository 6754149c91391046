"""Find the columns that hold the completion, the gold and the prompt, and turn rows into a trainer's batch."""

import functools
import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from rewards._core.batch import Batch
from rewards._core.columns import FROM_THE_TRAINER, GENERAL, GOLD, QUESTION, TOKEN_IDS, Column
from rewards._core.composite import within
from rewards._core.errors import nearest
from rewards._core.grader import Grader, needed_columns
from rewards._reading.reply import Reply
from rewards.repetition import word_ids

from ..files.chats import SAMPLES, as_chat
from ..files.records import InputError, Record, Row

_PROMPTS = ("prompt", *QUESTION)
_LOGGED_GOLDS = ("/solution", "/gold_parsed")  # suffixes under which our rewards log the gold in TRL


class Columns:
    """The roles of a table's columns, for one mix of rewards.

    `completion`, `gold` and `prompt` are the column names that the user chose. Where `gold` or `prompt` is `None`, the
    usual names are tried. The methods of the same names return the matching column of a table, or `None`.
    """

    def __init__(
        self, graders: Mapping[str, Grader], tokenizer: Any, completion: str, gold: str | None, prompt: str | None
    ) -> None:
        self._graders, self._tokenizer = graders, tokenizer
        self._completion, self._gold, self._prompt = completion, gold, prompt
        needs = [need for grader in graders.values() for inner in within(grader) for need in needed_columns(inner)]
        names = Column(*needs, GENERAL, _PROMPTS, SAMPLES, completion, gold or GOLD, prompt or QUESTION)
        self._known = {part.lower() for name in names for part in (name, name.partition(".")[0])}

    def knows(self, name: str) -> bool:
        """Whether the command or one of its rewards uses a column of this name."""
        return name.strip().lower() in self._known

    def completion(self, columns: Collection[str]) -> str | None:
        alternatives = SAMPLES if self._completion == "completion" else ()
        return first_column(tuple(columns), self._completion, *alternatives)

    def gold(self, columns: Collection[str]) -> str | None:
        logged = [name for ending in _LOGGED_GOLDS for name in columns if name.endswith(ending)]
        return first_column(tuple(columns), *([self._gold] if self._gold else [*GENERAL, *logged]))

    def prompt(self, columns: Collection[str]) -> str | None:
        return first_column(tuple(columns), *([self._prompt] if self._prompt else _PROMPTS))

    def missing(self, columns: Collection[str], *, with_completions: bool = True) -> list[str]:
        """Return an error message for each column that is needed and is not among `columns`."""
        roles = {"solution": (self._gold, self.gold), "prompt": (self._prompt, self.prompt)}
        if with_completions:
            roles["completion"] = self._completion, self.completion
        faults = [
            f"there is no column {name!r}. {nearest(name, columns)} Name it with --{role}-column."
            for role, (name, find) in roles.items()
            if name is not None and find(columns) is None
        ]
        available = {*columns, *(GOLD if self.gold(columns) else ())}
        if self.prompt(columns):
            available.add("prompts")
        for label, grader in self._graders.items():
            for names in needed_columns(grader):
                if TOKEN_IDS in names:
                    if with_completions and TOKEN_IDS not in columns and self._tokenizer is None:
                        faults.append(f"{label} counts tokens. Pass --tokenizer, or add `{TOKEN_IDS}`.")
                elif available.isdisjoint([*names, *(name.partition(".")[0] for name in names)]):
                    fix = " Name it with --solution-column." if names[0] in GOLD else ""
                    wanted = " or ".join(map(repr, names))
                    faults.append(f"{label} needs a column {wanted}. {nearest(names[0], columns)}{fix}")
        return faults

    def samples(self, records: Sequence[Record], columns: Collection[str]) -> list[Record]:
        """Return one record for each sample. A row that holds a list of completions becomes several records.

        Token ids and logged scores are split too, if they are lists of the same length. If there is no prompt column,
        the samples of one row get a common `group`.
        """
        column, has_prompt = self.completion(columns) or "", self.prompt(columns) is not None
        scores = [name for label, grader in self._graders.items() for name in (label, grader.__name__)]
        samples = []
        for record in records:
            stored = cell(record.row, column)
            stored = stored.tolist() if hasattr(stored, "tolist") else stored
            if not isinstance(stored, list) or not stored or isinstance(stored[0], Mapping) or as_chat(stored):
                samples.append(record)
                continue
            per_sample = {name: record.row.get(name) for name in (TOKEN_IDS, *scores)}
            lists = {name: one for name, one in per_sample.items() if isinstance(one, list) and len(one) == len(stored)}
            shared = record.row if has_prompt else {"group": record.place, **record.row}
            for at, sample in enumerate(stored):
                row = {**shared, column: sample, **{name: values[at] for name, values in lists.items()}}
                samples.append(record._replace(row=row, sample=at + 1))
        return samples

    def batch(self, samples: Sequence[Record], columns: Collection[str], *, with_completions: bool = True) -> Batch:
        """Return the batch that a trainer would pass for these rows. Without completions, every reply is empty."""
        rows, column = [sample.row for sample in samples], self.completion(columns) or ""
        names = [*columns, "group"] if any("group" in row for row in rows) else list(columns)
        keywords: dict[str, list[Any]] = {
            name: [row.get(name) for row in rows] for name in names if name not in FROM_THE_TRAINER
        }
        if gold := self.gold(columns):
            golds = [cell(row, gold) for row in rows]
            keywords |= {name: golds for name in GOLD if self._gold or name not in keywords}
        if prompt := self.prompt(columns):
            keywords["prompts"] = [prompt_in(row, prompt) for row in rows]
        keywords.pop("prompt", None)
        keywords.pop(column, None)
        completions = [_completion(sample, column) if with_completions else "" for sample in samples]
        if any(isinstance(completion, list) for completion in completions):  # among chats, a null is an empty chat
            completions = [completion or [{"role": "assistant", "content": ""}] for completion in completions]
        if TOKEN_IDS in keywords:
            pairs = zip(keywords[TOKEN_IDS], completions, strict=True)
            keywords[TOKEN_IDS] = [[] if _is_null(ids) and not Reply(one).text else ids for ids, one in pairs]
        elif self._tokenizer is not None:
            keywords[TOKEN_IDS] = token_ids([Reply(completion).text for completion in completions], self._tokenizer)
        return Batch(completions, **keywords).in_mix(list(self._graders.values()))

    def nulls(self, samples: Sequence[Record], columns: Collection[str]) -> list[bool]:
        """Return, for each sample, whether its completion is null or empty."""
        column = self.completion(columns) or ""
        return [_is_null(cell(sample.row, column)) for sample in samples]


def token_ids(texts: Sequence[str], tokenizer: Any) -> list[list[int]]:
    """Tokenize the texts. Without a tokenizer, each word or punctuation mark counts as one token."""
    if tokenizer is None:
        return list(map(word_ids, texts))
    encodable = [text.encode(errors="replace").decode() for text in texts]
    return list(tokenizer(encodable, add_special_tokens=False, verbose=False)["input_ids"])


@functools.lru_cache(256)
def first_column(columns: tuple[str, ...], *names: str) -> str | None:
    """Return the first of `names` that is a column, ignoring case and surrounding spaces.

    A dotted name such as `reward_model.ground_truth` also matches if its first part is a column.
    """
    folded = {column.strip().lower(): column for column in columns}
    for name in names:
        if name in columns or ("." in name and name.partition(".")[0] in columns):
            return name
        if name.lower() in folded:
            return folded[name.lower()]
    return None


def cell(row: Mapping[str, Any], name: str) -> Any:
    """Return a row's value for a column, or `None`. A dotted name such as `extra_info.split` reads a nested object."""
    if name in row or "." not in name:
        return row.get(name)
    outer, _, key = name.rpartition(".")
    return inner.get(key) if isinstance(inner := cell(row, outer), Mapping) else None


def prompt_in(row: Row, column: str) -> Any:
    """Return a row's prompt as text or as a list of messages. A null prompt becomes empty text."""
    stored = cell(row, column)
    stored = stored.tolist() if hasattr(stored, "tolist") else stored
    return "" if _is_null(stored) else as_chat(stored) or stored


def _is_null(stored: Any) -> bool:
    """Whether a value is missing: `None` from JSON, NaN from pandas, an empty cell from CSV, or an empty list."""
    if isinstance(stored, (str, list)):
        return not stored
    return stored is None or (isinstance(stored, float) and math.isnan(stored))


def _completion(sample: Record, column: str) -> Any:
    """Return a sample's completion as text or as a list of messages, or raise `InputError` if it is neither."""
    if column not in sample.row and column.partition(".")[0] not in sample.row:
        raise InputError(f"{sample.place}: {column!r} is missing. Write null where there is no completion.")
    stored = cell(sample.row, column)
    if isinstance(stored, str) or _is_null(stored):
        return stored if isinstance(stored, str) else ""
    completion = str(stored) if isinstance(stored, (int, float)) else as_chat(stored) or stored
    try:
        Reply(completion)
    except (TypeError, AttributeError):
        raise InputError(f"{sample.place}: {column!r} is neither text nor a list of messages.") from None
    return completion
