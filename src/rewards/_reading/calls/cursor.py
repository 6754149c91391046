"""Read values from a position in a text. A missing or malformed value raises `ValueError`."""

import contextlib
import functools
import re
from collections.abc import Iterator
from typing import Any

from ..strict_json import MAX_DEPTH, TOO_DEEP, json_at, whole_json

_SPACE = re.compile(r"\s++")
_ATOM = re.compile(
    r"""(?P<quote>"{3}|'{3}|["'])(?P<string>(?:(?!(?P=quote))[^\\]|\\.)*+)(?P=quote)"""
    r"|(?P<number>[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?)"
    r"|[^\W\d][\w.]*+(?:\[[^\[\]]{1,100}\])*+",  # a constant or a variable
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "\\": "\\", "'": "'", '"': '"', "\n": ""}
_CONSTANTS = {"True": True, "true": True, "False": False, "false": False, "None": None, "null": None}
_STRING_OR_CONSTANT = re.compile(r'("(?:[^"\\]|\\.)*+"?)|True|False|None')
_CLOSING = {"[": "]", "(": ")", "{": "}"}


class Untyped(str):
    """A value from a call format without types, in which `1` and `"1"` are written alike."""

    @functools.cached_property
    def decoded(self) -> Any:
        """The number, boolean, null, list or object that the text spells. If it spells none, the text itself."""
        try:
            value = whole_value(self)
        except ValueError:
            return str(self)
        return str(self) if isinstance(value, str) else value


class Cursor:
    """A position in a text. Every move also skips the whitespace that follows."""

    __slots__ = ("at", "text")

    def __init__(self, text: str, at: int = 0) -> None:
        self.text = text
        self.move(at)

    def move(self, at: int) -> None:
        space = _SPACE.match(self.text, at)
        self.at = space.end() if space else at

    @property
    def at_end(self) -> bool:
        return self.at >= len(self.text)

    def take(self, mark: str) -> bool:
        """Move past `mark` if it comes next, and return whether it did."""
        if found := self.text.startswith(mark, self.at):
            self.move(self.at + len(mark))
        return found

    def expect(self, mark: str) -> None:
        if not self.take(mark):
            raise ValueError(f"{mark} is missing")

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Match the pattern here, and move past the match if there is one."""
        if found := pattern.match(self.text, self.at):
            self.move(found.end())
        return found

    def items(self, closing: str) -> Iterator[None]:
        """Yield once at each item of a comma-separated list, for the caller to read it, until `closing`."""
        while not self.take(closing):
            yield
            if not self.take(","):
                self.expect(closing)
                return

    def json(self) -> Any:
        """Read a JSON value. Python's `True`, `False` and `None` are accepted for `true`, `false` and `null`."""
        start = self.at
        try:
            value, end = json_at(self.text, start)
        except ValueError:
            self.literal(names=False)  # to find where it ends
            return json_at(_STRING_OR_CONSTANT.sub(_as_json, self.text[start : self.at]))[0]
        self.move(end)
        return value

    def literal(self, *, names: bool, depth: int = 0) -> Any:
        """Read a Python literal. With `names`, a bare name is accepted, and is read as untyped text."""
        start = self.at
        if closing := _CLOSING.get(self.text[start : start + 1]):
            if depth >= MAX_DEPTH:
                raise ValueError(TOO_DEEP)
            self.move(start + 1)
            if closing == "}":
                return self._members(names, depth + 1)
            items = [self.literal(names=names, depth=depth + 1) for _ in self.items(closing)]
            is_only_bracketed = closing == ")" and len(items) == 1 and not self._ended_in_comma(start)
            return items[0] if is_only_bracketed else items
        if not (atom := self.match(_ATOM)):
            raise ValueError("a value is missing")
        if atom["quote"]:
            return _ESCAPE.sub(_unescaped, atom["string"])
        if number := atom["number"]:
            return int(number) if number.lstrip("+-").isdigit() else float(number)
        if atom[0] not in _CONSTANTS and not names:
            raise ValueError("a string has no quotes")
        return _CONSTANTS.get(atom[0], Untyped(atom[0]))

    def _ended_in_comma(self, start: int) -> bool:
        return self.text[start : self.at].rstrip()[:-1].rstrip().endswith(",")

    def _members(self, names: bool, depth: int) -> dict[str, Any]:
        members: dict[str, Any] = {}
        for _ in self.items("}"):
            key = self.literal(names=False, depth=depth)
            self.expect(":")
            put(members, str(key), self.literal(names=names, depth=depth))
        return members


def put(members: dict[str, Any], key: str, value: Any) -> None:
    """Add a member to an object. A repeated key raises `ValueError`, since it would let a reply guess twice."""
    if key in members:
        raise ValueError("a key is repeated")
    members[key] = value


def whole_value(text: str) -> Any:
    """Parse a text that is exactly one JSON value or Python literal.

    >>> whole_value("{'a': (1, -2.5), 'b': True}")
    {'a': [1, -2.5], 'b': True}
    """
    with contextlib.suppress(ValueError):
        return whole_json(text)
    cursor = Cursor(text)
    value = cursor.literal(names=False)
    if not cursor.at_end:
        raise ValueError("text follows the value")
    return value


def _as_json(token: re.Match[str]) -> str:
    return token[1] or token[0].replace("None", "null").lower()


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1][1:], 16)) if len(escape[1]) > 1 else _ESCAPED.get(escape[1], escape[0])
