"""Multiple choice."""

from ..values import Choice, Named, Symbol, Unparsed, Value, Words
from .base import Judge

_BARE_LETTERS = frozenset(map(Symbol, "ABCDE"))


def could_be_choice(value: Value) -> bool:
    """Whether this is a capital that means a choice even with no mark to say so."""
    return isinstance(value, Symbol) and value in _BARE_LETTERS


def differ_only_in_case(answer: Value, gold: Value) -> bool:
    return could_be_choice(gold) and isinstance(answer, Symbol) and _letter(answer) == _letter(gold)


def match(judge: Judge, answer: Value, gold: Value) -> bool:
    """By letter if both have one, and otherwise by the option's value."""
    if isinstance(answer, Choice) and isinstance(gold, Choice):
        return answer.letter == gold.letter and not _contradicts(judge, answer.option, gold.option)
    if _letter(answer) == _letter(gold):
        return True
    if isinstance(gold, Choice):
        return gold.option is not None and not could_be_choice(answer) and judge.match(answer, gold.option)
    option = answer.option if isinstance(answer, Choice) else None
    return option is not None and not could_be_choice(gold) and judge.match(option, gold)


def _contradicts(judge: Judge, answer: Value | None, gold: Value | None) -> bool:
    """Whether the right letter comes with a wrong value. Words may be paraphrased, so they cannot tell."""
    if answer is None or gold is None or {type(answer), type(gold)} & {Words, Unparsed}:
        return False
    return not judge.match(answer, gold)


def _letter(value: Value) -> str | None:
    if isinstance(value, Named) and isinstance(value.name, Words):
        return _letter(value.value)
    if isinstance(value, Choice):
        return value.letter
    return value.name.upper() if isinstance(value, Symbol) and len(value.name) == 1 else None
