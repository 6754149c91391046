"""Count how many of a reply's calls match the gold's, one to one."""

from collections.abc import Mapping, Sequence
from typing import Any

from rewards._reading.calls.cursor import Untyped
from rewards._reading.calls.forms import Call

from .gold import Expected, Gold
from .signatures import UNKNOWN, Signature
from .values import equal, is_one_of

_Made = tuple[str, Mapping[str, Any]]
"""The name and the arguments of a call in a reply."""


def count_pairs(calls: Sequence[Call], gold: Gold, tools: Mapping[str, Signature]) -> int:
    """Return the size of the largest one-to-one matching between the reply's calls and the gold's."""
    free = [(name_meant(call["name"], gold, tools), call["arguments"]) for call in calls]
    paired: list[tuple[_Made, Expected]] = []
    for expected in gold.calls:
        _place(expected, free, paired, tools, gold.lenient, set())
    return len(paired)


def _place(
    expected: Expected,
    free: list[_Made],
    paired: list[tuple[_Made, Expected]],
    tools: Mapping[str, Signature],
    lenient: bool,
    tried: set[int],
) -> bool:
    """Pair an expected call with one of the reply's, and return whether that was possible.

    If no free call fits, it takes a paired call whose partner can be paired again. This is an augmenting path: taking
    the first fit alone can miss the largest matching.
    """
    tool = tools.get(expected.name, UNKNOWN)
    for at, made in enumerate(free):
        if made[0] == expected.name and _fits(made[1], expected, tool, lenient):
            paired.append((free.pop(at), expected))
            return True
    for at, (made, partner) in enumerate(paired):
        if at not in tried and made[0] == expected.name and _fits(made[1], expected, tool, lenient):
            tried.add(at)
            if _place(partner, free, paired, tools, lenient, tried):
                paired[at] = made, expected
                return True
    return False


def name_meant(name: str, gold: Gold, tools: Mapping[str, Signature]) -> str:
    """Return the tool that a call names. Some APIs forbid dots in a name, and Llama adds `.call` to its own tools."""
    if name in tools or name in gold.names:
        return name
    others = [other for other in gold.names.union(tools) if name in (other.replace(".", "_"), f"{other}.call")]
    return others[0] if len(others) == 1 else name


def _fits(arguments: Mapping[str, Any], expected: Expected, tool: Signature, lenient: bool) -> bool:
    wanted = expected.arguments
    for key, value in arguments.items():
        if type(value) is Untyped:
            value = tool.typed(key, value)
        if value == "" and lenient and tool.takes_text(key) is False:
            return False  # BFCL's "" marks an optional argument, and is not a valid number or list
        if key not in wanted or not is_one_of(value, wanted[key], lenient):
            parameter = tool.parameters.get(key, {})
            is_default = "default" in parameter and equal(value, parameter["default"], lenient)
            if not is_default or (key in wanted and not _is_optional(key, expected, tool)):
                return False
    return wanted.keys() <= arguments.keys() or all(
        _is_optional(key, expected, tool) for key in wanted if key not in arguments
    )


def _is_optional(key: str, expected: Expected, tool: Signature) -> bool:
    return expected.arguments[key].is_optional and key not in tool.required
