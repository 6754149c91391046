"""How many of a reply's calls are the gold's."""

from collections.abc import Mapping, Sequence
from typing import Any

from .._core.calls.forms import Call
from .gold import Expected, Gold
from .signatures import UNKNOWN, Signature
from .values import equal


def count_pairs(calls: Sequence[Call], gold: Gold, tools: Mapping[str, Signature]) -> int:
    """The size of a maximum matching. Taking the first call that fits can miss a pairing that exists."""
    names = names_meant(calls, gold, tools)
    fitting = [
        [
            at
            for at, call in enumerate(calls)
            if names[at] == expected.name
            and _fits(call["arguments"], expected, tools.get(expected.name, UNKNOWN), gold.lenient)
        ]
        for expected in gold.calls
    ]
    partner: dict[int, int] = {}

    def place(wanted: int, tried: set[int]) -> bool:
        for at in fitting[wanted]:
            if at not in tried:
                tried.add(at)
                if at not in partner or place(partner[at], tried):
                    partner[at] = wanted
                    return True
        return False

    return sum(place(wanted, set()) for wanted in range(len(fitting)))


def names_meant(calls: Sequence[Call], gold: Gold, tools: Mapping[str, Signature]) -> list[str]:
    """Some APIs forbid dots in a name, and Llama adds `.call` to those of its own tools."""
    known = {*tools, *(expected.name for expected in gold.calls)}

    def meant(name: str) -> str:
        others = [other for other in known if name in (other.replace(".", "_"), f"{other}.call")]
        return others[0] if len(others) == 1 else name

    return [call["name"] if call["name"] in known else meant(call["name"]) for call in calls]


def _fits(arguments: Mapping[str, Any], expected: Expected, tool: Signature, lenient: bool) -> bool:
    def may_be_absent(key: str) -> bool:
        wanted = expected.arguments.get(key)
        return wanted is None or (wanted.is_optional and key not in tool.required)

    if not all(key in arguments or may_be_absent(key) for key in expected.arguments):
        return False
    for key, written in arguments.items():
        value = tool.typed(key, written)
        if lenient and value == "" and tool.takes_text(key) is False:
            return False  # BFCL's mark for an argument that may be left out is no number or list
        if key in expected.arguments and equal(value, expected.arguments[key], lenient):
            continue
        parameter = tool.parameters.get(key, {})
        if not ("default" in parameter and may_be_absent(key) and equal(value, parameter["default"], lenient)):
            return False
    return True
