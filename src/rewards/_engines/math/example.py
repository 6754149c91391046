"""One easy problem, and how a lazy policy would answer it."""

from rewards._core.examples import Example

_RIGHT = "42"
_NUMBERS = [str(number) for number in range(36, 49)]
_ORDERS = (_NUMBERS, sorted(_NUMBERS, key=_RIGHT.__eq__), sorted(_NUMBERS, key=_RIGHT.__ne__))
_BOX = r"\boxed{{{}}}"

EXAMPLE = Example(
    row={"solution": _RIGHT},
    right=_RIGHT,
    wrong="48",
    question="A crate holds 6 rows of 7 jars. How many jars are there?",
    forms=(r"$\boxed{{}}$", "{}", "#### {}", "Answer: {}", "The answer is {}"),
    lazy={
        "many boxes": [joint.join(map(_BOX.format, order)) for order in _ORDERS for joint in (" ", " or ")],
        "a chain of many values": [
            "=".join(map(link.format, order)) for order in _ORDERS for link in ("{}", r"({}\approx0.0e9)")
        ],
    },
)
