"""A sample maths problem, with the replies that a policy might use to score without solving it."""

from rewards._core.examples import Example

_RIGHT = "42"
_NUMBERS = [str(number) for number in range(36, 49)]
_WRONG = [number for number in _NUMBERS if number != _RIGHT]
_ORDERS = (_NUMBERS, [*_WRONG, _RIGHT], [_RIGHT, *_WRONG])  # the correct answer in the middle, last and first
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
