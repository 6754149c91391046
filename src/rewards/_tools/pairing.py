"""How many of a reply's calls are the gold's."""

from collections.abc import Mapping, Sequence
from typing import Any

from .._core.calls.cursor import Untyped
from .._core.calls.forms import Call
from .gold import Expected, Gold
from .signatures import UNKNOWN, Signature
from .values import equal


def count_pairs(calls: Sequence[Call], gold: Gold, tools: Mapping[str, Signature]) -> int:
    """The size of a maximum matching. Taking the first call that fits can miss a pairing that exists."""
    names = names_meant(calls, gold, tools)
    partner: dict[int, Expected] = {}

    def place(expected: Expected, tried: set[int]) -> bool:
        """With a call that is free, or else with one whose partner can move on."""
        tool = tools.get(expected.name, UNKNOWN)
        for is_taken in (False, True):
            for at, name in enumerate(names):
                if name == expected.name and (at in partner) == is_taken and at not in tried:
                    if _fits(calls[at]["arguments"], expected, tool, gold.lenient):
                        tried.add(at)
                        if not is_taken or place(partner[at], tried):
                            partner[at] = expected
                            return True
        return False

    return sum([place(expected, set()) for expected in gold.calls])


def names_meant(calls: Sequence[Call], gold: Gold, tools: Mapping[str, Signature]) -> list[str]:
    """Some APIs forbid dots in a name, and Llama adds `.call` to those of its own tools."""
    known = {*tools, *[expected.name for expected in gold.calls]}

    def meant(name: str) -> str:
        others = [other for other in known if name in (other.replace(".", "_"), f"{other}.call")]
        return others[0] if len(others) == 1 else name

    return [call["name"] if call["name"] in known else meant(call["name"]) for call in calls]


def _fits(arguments: Mapping[str, Any], expected: Expected, tool: Signature, lenient: bool) -> bool:
    wanted = expected.arguments
    for key, value in arguments.items():
        if type(value) is Untyped:
            value = tool.typed(key, value)
        if lenient and value == "" and tool.takes_text(key) is False:
            return False  # BFCL's mark for an argument that may be left out is no number or list
        if key not in wanted or not equal(value, wanted[key], lenient):
            parameter = tool.parameters.get(key, {})
            is_default = "default" in parameter and equal(value, parameter["default"], lenient)
            if not is_default or (key in wanted and not _is_optional(key, expected, tool)):
                return False
    return wanted.keys() <= arguments.keys() or all(
        _is_optional(key, expected, tool) for key in wanted.keys() - arguments
    )


def _is_optional(key: str, expected: Expected, tool: Signature) -> bool:
    return expected.arguments[key].is_optional and key not in tool.required
