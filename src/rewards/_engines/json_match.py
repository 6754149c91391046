"""Compare the JSON value of a reply with a gold one, whole or leaf by leaf."""

import contextlib
import functools
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from rewards._core.cells import as_text
from rewards._core.errors import ForeignReference
from rewards._core.verdict import Verdict, all_or_nothing
from rewards._reading.calls.cursor import whole_value
from rewards._reading.fences import fence_bodies
from rewards._reading.literals import read_literal
from rewards._reading.marked import answer_block
from rewards._reading.marks import Pairs
from rewards._reading.reply import Reply
from rewards._reading.strict_json import whole_json
from rewards._reading.wrappers import unwrapped

from .tools.values import equal

MAX_CHARS = 200_000

_MEMBER = re.compile(r'"(?:in|out)put"\s*+:')
"""CodeIO's gold is a member without the braces round it."""
_AFTER_PROSE = re.compile(r"""(?:^|(?<!["']):)[ \t]*+(?=[\[{])""", re.MULTILINE)
"""Where a value starts that opens a line, or follows a colon of the prose."""
_BLANKS: tuple[object, ...] = (None, "", [], {})

_Path = tuple[str | int, ...]


class Gold(NamedTuple):
    value: Any
    text: str
    may_be_padded: bool
    """Whether it was stored as an object. Arrow gives each row every other row's keys, with null values."""


def read_gold(cell: object) -> Gold:
    """Raises `ValueError` if the cell holds no JSON object or array."""
    return _gold(as_text(cell), not isinstance(cell, str))


@functools.lru_cache(1024)
def _gold(text: str, may_be_padded: bool) -> Gold:
    if len(text) > MAX_CHARS:
        raise ValueError(f"it is longer than {MAX_CHARS:,} characters")
    text = _with_braces(unwrapped(text.strip()))
    if not text.startswith(("{", "[")):
        raise ForeignReference("it is not a JSON object or array")
    try:
        text = _shown(read_literal(text)[0])
        return Gold(whole_json(text), text, may_be_padded)
    except (ValueError, RecursionError):
        raise ValueError("it is neither valid JSON nor a Python literal") from None


def grade(reply: Reply, gold: Gold, tags: Pairs | None, *, partial: bool) -> Verdict:
    block = answer_block(reply.final, tags)
    text = reply.final if block is None else block
    if not text or len(text) > MAX_CHARS:
        return all_or_nothing("too_large" if text else "no_answer", None, gold.text)
    try:
        given = _value_in(text)
    except ValueError:
        return all_or_nothing("not_json", None, gold.text)
    wanted = _without_padding(gold.value, given) if gold.may_be_padded else gold.value
    if equal(given, wanted, lenient=False):
        return all_or_nothing("correct", _shown(given), gold.text)
    share = _share_of_leaves(given, wanted) if partial else 0.0
    return Verdict(share, "partial" if share else "wrong", _shown(given), gold.text, correct=False)


def _value_in(text: str) -> Any:
    """Return the one value that a text commits to. Raises `ValueError`."""
    with contextlib.suppress(ValueError):
        return whole_value(_with_braces(unwrapped(text)))
    if fenced := [body for body in fence_bodies(text) if body.lstrip().startswith(("{", "["))]:
        return whole_value(fenced[-1])
    if "\\boxed" not in text and (start := _AFTER_PROSE.search(text)):
        return whole_value(text[start.end() :].removesuffix("."))
    return whole_value(Reply(text).answer or "")


def _with_braces(text: str) -> str:
    return "{" + text + "}" if _MEMBER.match(text) else text


def _shown(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _without_padding(gold: Any, given: Any) -> Any:
    """Return the gold without those of its null members that the reply leaves out."""
    if isinstance(gold, dict):
        members = given if isinstance(given, dict) else {}
        kept = [key for key, value in gold.items() if value is not None or key in members]
        return {key: _without_padding(gold[key], members.get(key)) for key in kept}
    if isinstance(gold, list):
        items = dict(enumerate(given)) if isinstance(given, list) else {}
        return [_without_padding(item, items.get(at)) for at, item in enumerate(gold)]
    return gold


def _share_of_leaves(given: Any, gold: Any) -> float:
    """Return the right leaves divided by the paths that either side has.

    Blank leaves alone earn nothing, since a template of nulls would match them without reading the question.
    """
    ours, wanted = dict(_leaves(given)), dict(_leaves(gold))
    right = [leaf for path, leaf in wanted.items() if path in ours and equal(ours[path], leaf, lenient=False)]
    return len(right) / len(ours.keys() | wanted.keys()) if any(leaf not in _BLANKS for leaf in right) else 0.0


def _leaves(value: Any, path: _Path = ()) -> Iterator[tuple[_Path, Any]]:
    """Yield each scalar and each empty container, with the keys and indices that lead to it."""
    if not (value and isinstance(value, (dict, list))):
        yield path, value
        return
    for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield from _leaves(inner, (*path, step))
