"""What a trainer passed to a reward."""

import copy
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from typing import Any

from rewards._reading.marks import opened_by
from rewards._reading.messages import Completion, user_texts
from rewards._reading.reply import Reply

from .columns import GOLD, OPENED, QUESTION, TOKEN_IDS, Column, Row, as_rows, is_sequence
from .groups import TELL_GROUPS_APART, group_of
from .trainer import as_generated, opened_by_template, tokenizer_of, trainer_behind

LogExtra = Callable[[str, list[Any]], None]
LogMetric = Callable[[str, float], None]


class Batch:
    """Completions with their prompts, token ids, columns and loggers, as a trainer passes them by keyword.

    >>> batch = Batch(["<think>3*4</think>12", "13"], reward_model=[{"ground_truth": "12"}] * 2)
    >>> [reply.final for reply in batch.replies], batch.select([1]).column("reward_model.ground_truth")
    (['12', '13'], ['12'])
    """

    def __init__(self, /, completions: Sequence[Completion] | None = None, **keywords: Any) -> None:
        self.keywords = keywords
        """Everything as it was passed, to hand on to a plain function."""
        self.mix: Sequence[object] = ()
        """The rewards that score this batch together, if they are known."""
        self.group_stats: dict[int, Any] = {}
        """What each grader, by its `id`, has collected from all the batches of a file. See `NeedsWholeGroup`."""
        self.routed: tuple[object, list[int | None]] = None, []
        """The last router that was asked about these rows, and its choices. They are often needed twice."""
        self._columns: dict[str, list[Any] | None] = {}
        self._replies: list[Reply] | None = None
        if completions is not None:
            keywords["completions"] = completions
        first = "completions" if completions is not None or keywords.get(TOKEN_IDS) is None else TOKEN_IDS
        if first not in keywords:
            raise TypeError(f"A reward needs `completions`, or `{TOKEN_IDS}` if it counts tokens.")
        keywords[first] = as_rows(first, keywords[first])
        self._size = len(keywords[first])

    def __len__(self) -> int:
        return self._size

    def column(self, name: str) -> list[Any] | None:
        """One value for each row, or `None` if there is no such column. A dotted name leads into its objects."""
        if name not in self._columns:
            outer, _, key = name.rpartition(".")
            values = self.keywords.get(name)
            if values is not None:
                values = as_rows(name, values, self._size)
            elif outer and (objects := self.column(outer)) is not None:
                values = [item.get(key) if isinstance(item, Mapping) else None for item in objects]
            self._columns[name] = values
        return self._columns[name]

    def present(self, names: Iterable[str]) -> dict[str, list[Any]]:
        """Return those of these columns that the batch has."""
        return {name: values for name in names if (values := self.column(name)) is not None}

    @property
    def column_names(self) -> list[str]:
        return [name for name, value in self.keywords.items() if self.is_column(value)]

    def is_column(self, value: object) -> bool:
        return is_sequence(value) and isinstance(value, Sized) and len(value) == self._size

    @property
    def rows(self) -> list[Row]:
        """Each row as a mapping from the names of columns, dotted ones too."""
        return [_Row(self, at) for at in range(self._size)]

    def row(self, at: int) -> Row:
        return _Row(self, at)

    @property
    def prompts(self) -> list[Any]:
        return self.column("prompts") or [None] * self._size

    def question(self, at: int) -> str:
        """Return what a row asks: the last user turn of its prompt, or else its `problem` or `question`."""
        return question_in(_Row(self, at))

    @property
    def replies(self) -> list[Reply]:
        if self._replies is None:
            self._replies = self.replies_after(None)
        return self._replies

    def replies_after(self, delimiters: tuple[str, ...] | None) -> list[Reply]:
        """The replies, with their reasoning taken to end at the last of these."""
        completions, opened = self.as_generated()
        return list(map(Reply, completions, opened, itertools.repeat(delimiters)))

    def as_generated(self) -> tuple[list[Completion], list[str | None]]:
        """Return the completions with whatever TRL's trainer lost from them, and the mark that opened each."""
        if (completions := self.column("completions")) is None:
            raise TypeError("This reward reads text, so it needs `completions`.")
        opened = self._opened()
        if self.trainer is not None and self.column(TOKEN_IDS) is not None:
            restore = functools.partial(as_generated, tokenizer_of(self.trainer))
            completions = list(map(restore, completions, self.token_ids, opened))
        return completions, opened

    @property
    def trainer(self) -> Any:
        """TRL's trainer, if that is the caller."""
        return trainer_behind(self.log_metric, self.log_extra) if self.log_metric or self.log_extra else None

    def _opened(self) -> list[str | None]:
        """For each row, the mark with which its prompt opened the reasoning."""
        if (told := self.column(OPENED)) is not None:
            return list(map(opened_by, told))
        trainer, marks = self.trainer, []
        if trainer is None:
            return [opened_by(prompt) if type(prompt) is not list else None for prompt in self.prompts]
        previous = mark = None
        for prompt in self.prompts:
            if prompt != previous:  # a group's rows follow one another
                is_chat = prompt is not None and not isinstance(prompt, str)
                previous, mark = prompt, opened_by_template(trainer, prompt) if is_chat else opened_by(prompt)
            marks.append(mark)
        return marks

    @property
    def token_ids(self) -> list[Any]:
        """Each row's tokens. Those of several turns are joined."""
        if (rows := self.column(TOKEN_IDS)) is None:
            raise TypeError(
                f"This reward counts tokens, so it needs `{TOKEN_IDS}`. TRL's trainers pass them; by hand, pass "
                f"`{TOKEN_IDS}=tokenizer(texts, add_special_tokens=False).input_ids`."
            )
        return [ids if type(ids) is list and (not ids or type(ids[0]) is int) else _joined(ids) for ids in rows]

    def has_foreign_tokens(self) -> list[bool]:
        """For each row, whether `completion_ids` mixes the policy's tokens with those of a tool or a user.

        They are apart where there is a list of tokens for each of the policy's messages.
        """
        completions, ids = self.column("completions") or (), self.column(TOKEN_IDS)
        if ids is None or not any(not isinstance(one, (str, Mapping)) and len(one) > 1 for one in completions):
            return [False] * self._size
        return [
            reply.has_other_authors and not (len(own) == len(reply.messages_as_turns) and is_sequence(own[0]))
            for reply, own in zip(self.replies, ids, strict=True)
        ]

    def groups(self, references: Column = GOLD) -> list[str]:
        """For each row, a key that it shares with the other samples for its problem."""
        columns = self.present([*TELL_GROUPS_APART, *references])
        rows = ({name: values[at] for name, values in columns.items()} for at in range(self._size))
        return [group_of(row, prompt, references) for row, prompt in zip(rows, self.prompts, strict=True)]

    @property
    def log_extra(self) -> LogExtra | None:
        return self.keywords.get("log_extra")

    @property
    def log_metric(self) -> LogMetric | None:
        return self.keywords.get("log_metric")

    def select(self, rows: Sequence[int]) -> "Batch":
        """Return a batch of these rows. It logs no columns, since a trainer takes those only for all of its rows."""
        columns = {name: self.column(name) or [] for name in self.column_names}
        return self.replace(log_extra=None, **{name: [values[at] for at in rows] for name, values in columns.items()})

    def replace(self, /, **keywords: Any) -> "Batch":
        """Return a batch in which these keywords are added or changed."""
        other = Batch(**self.keywords | keywords)
        other.mix, other.group_stats = self.mix, self.group_stats
        return other

    def in_mix(self, rewards: Sequence[object]) -> "Batch":
        """Return the same rows, as scored by these rewards beside any that are known already."""
        other = copy.copy(self)
        other.mix = [*(self.mix or getattr(self.trainer, "reward_funcs", ())), *rewards]
        return other

    def relabel(self, old: str, new: str) -> "Batch":
        """Return the same rows, with whatever is logged put under the name `new` in place of `old`."""

        def under_new(log: Callable[[str, Any], None] | None) -> Callable[[str, Any], None] | None:
            return log and Relabelled(log, old + "/", new + "/")

        if not (self.log_extra or self.log_metric):
            return self
        return self.replace(log_extra=under_new(self.log_extra), log_metric=under_new(self.log_metric))


def question_in(row: Row) -> str:
    """Return what a row asks, for code that has the row but not its batch. See `Batch.question`."""
    return "".join(user_texts(row.get("prompts"))[-1:]) or "".join(user_texts(QUESTION.value_in(row))[-1:])


class Relabelled:
    """A logger that changes the start of each name."""

    def __init__(self, log: Callable[[str, Any], None], old: str, new: str) -> None:
        self._log, self._old, self._new = log, old, new
        self.__self__ = getattr(log, "__self__", None)  # which is how a part finds the trainer

    def __call__(self, name: str, value: Any) -> None:
        self._log(self._new + name.removeprefix(self._old), value)


class _Row(Mapping[str, Any]):
    __slots__ = ("_at", "_batch")

    def __init__(self, batch: Batch, at: int) -> None:
        self._batch, self._at = batch, at

    def get(self, name: str, default: Any = None) -> Any:
        values = self._batch.column(name)
        return default if values is None else values[self._at]

    def __getitem__(self, name: str) -> Any:
        if (values := self._batch.column(name)) is None:
            raise KeyError(name)
        return values[self._at]

    def __iter__(self) -> Iterator[str]:
        return iter(self._batch.column_names)

    def __len__(self) -> int:
        return len(self._batch.column_names)


def _joined(ids: Any) -> Any:
    if is_sequence(ids) and isinstance(ids, Sized):
        ids = ids.tolist() if hasattr(ids, "tolist") else ids
        if not len(ids) or not isinstance(ids[0], (str, Mapping)):
            return [token for turn in ids for token in _joined(turn)] if len(ids) and is_sequence(ids[0]) else ids
    raise TypeError(f"`{TOKEN_IDS}` must hold a list of token ids for each row, not {ids!r:.60}.")
