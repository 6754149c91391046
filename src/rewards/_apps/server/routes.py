"""The request and reply format of each route. A malformed body raises `TypeError` or `ValueError`."""

from collections.abc import Callable
from typing import Any, NamedTuple

from rewards._core.batch import Batch
from rewards._core.columns import as_rows
from rewards.combine import Weighted

from ..adapters.queries import batch_of_queries, reply_to_queries
from ..adapters.samples import batch_of, outcomes

Body = dict[str, Any]
_ONLY_IN_A_TRAINER = {"trainer_state", "log_extra", "log_metric"}


class Endpoint(NamedTuple):
    """One route: `read` turns a request body into a batch, and `answer` grades it and builds the reply."""

    read: Callable[[Body], Batch]
    answer: Callable[[Weighted, Batch], Any]


def _field(body: Body, name: str, kind: type = object) -> Any:
    if name not in body:
        raise ValueError(f"The body has no `{name}`.")
    if not isinstance(body[name], kind):
        raise TypeError(f"`{name}` must be a {kind.__name__}, not {type(body[name]).__name__}.")
    return body[name]


def _read_columns(body: Body) -> Batch:
    """Read a `/score` body, in which every field must be a list with one value for each completion.

    A reward would take a single value as an option, so `"isolation": "none"` could switch off its sandbox.
    """
    size = len(_field(body, "completions", list))
    names = [name for name, value in body.items() if value is not None and name not in _ONLY_IN_A_TRAINER]
    return Batch(**{name: as_rows(name, body[name], size) for name in names})


def _verdicts(mix: Weighted, batch: Batch) -> Body:
    verdicts = mix.score(batch)
    return {f"{field}s": [getattr(v, field) for v in verdicts] for field in ("reward", "reason", "answer", "gold")}


def _read_queries(body: Body) -> Batch:
    """Read OpenRLHF's body, in which each query is a prompt followed by its response."""
    queries, prompts, labels = (_field(body, name, list) for name in ("query", "prompts", "labels"))
    if not all(isinstance(text, str) for text in queries + prompts):
        raise TypeError("`query` and `prompts` must be lists of strings.")
    return batch_of_queries(queries, prompts, labels)


def _read_sample(body: Body) -> Batch:
    """Read slime's body, which holds one sample."""
    return batch_of([_field(body, "response", str)], [_field(body, "label")], prompts=[body.get("prompt")])


ROUTES = {
    "/score": Endpoint(_read_columns, _verdicts),
    "/openrlhf": Endpoint(_read_queries, lambda mix, batch: reply_to_queries(outcomes(mix, batch))),
    "/slime": Endpoint(_read_sample, lambda mix, batch: outcomes(mix, batch)[0].score),
}
