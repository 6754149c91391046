"""Compare multiple-choice answers."""

from ..values import Choice, Named, Symbol, Unparsed, Value, Words
from .base import Judge

_BARE_LETTERS = frozenset(map(Symbol, "ABCDE"))


def could_be_choice(value: Value) -> bool:
    """Return whether this is a capital from A to E, which is taken as a choice even without brackets."""
    return isinstance(value, Symbol) and value in _BARE_LETTERS


def differ_only_in_case(answer: Value, gold: Value) -> bool:
    """Return whether the gold is a bare choice letter and the answer is that letter in either case."""
    return could_be_choice(gold) and isinstance(answer, Symbol) and _letter(answer) == _letter(gold)


def match(judge: Judge, answer: Value, gold: Value) -> bool:
    """Compare the choice letters if both sides have one. Otherwise compare the option's value with the other side."""
    if isinstance(answer, Choice) and isinstance(gold, Choice):
        return answer.letter == gold.letter and not _contradicts(judge, answer.option, gold.option)
    if _letter(answer) == _letter(gold):
        return True
    if isinstance(gold, Choice):
        return gold.option is not None and not could_be_choice(answer) and judge.match(answer, gold.option)
    option = answer.option if isinstance(answer, Choice) else None
    return option is not None and not could_be_choice(gold) and judge.match(option, gold)


def _contradicts(judge: Judge, answer: Value | None, gold: Value | None) -> bool:
    """Return whether the values given with two equal letters differ. Text may be a paraphrase, so it never does."""
    if answer is None or gold is None or {type(answer), type(gold)} & {Words, Unparsed}:
        return False
    return not judge.match(answer, gold)


def _letter(value: Value) -> str | None:
    if isinstance(value, Named) and isinstance(value.name, Words):
        return _letter(value.value)
    if isinstance(value, Choice):
        return value.letter
    return value.name.upper() if isinstance(value, Symbol) and len(value.name) == 1 else None
