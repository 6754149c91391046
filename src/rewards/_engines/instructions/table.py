"""Find the rule for an instruction's id, and validate the arguments that the data set stores for it."""

import functools
import typing
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from rewards._core.columns import is_null, is_sequence
from rewards._core.errors import nearest
from rewards._core.options import Texts, checked

from ..language.detect import code_of
from . import ifeval, ifevalg, rlvr

Rule = Callable[..., bool]
RULES: dict[str, Rule] = ifeval.RULES | ifevalg.RULES | rlvr.RULES

_IMPOSSIBLE: dict[Rule, tuple[Callable[..., bool], str]] = {
    ifeval.response_language: (lambda language: code_of(language) is None, "`language` is not one that is detected"),
    ifeval.nth_paragraph_first_word: (
        lambda num_paragraphs, nth_paragraph, **_: nth_paragraph > num_paragraphs,
        "`nth_paragraph` is past the last paragraph",
    ),
    rlvr.paragraphs: (lambda N, i, **_: i > N, "`i` is past the last paragraph"),
    ifevalg.repeat_phrase: (lambda phrase, **_: len(phrase.split()) < 3, "`phrase` has no inner word to change"),
    ifevalg.copy_span_idx: (
        lambda prompt_to_repeat, n_start, n_end: not prompt_to_repeat[n_start : n_end + 1].strip(),
        "the span is empty",
    ),
}
"""For each rule whose arguments can be impossible to satisfy: a test that detects this, and the error message."""


class Instruction(NamedTuple):
    """A rule together with its validated arguments."""

    id: str
    rule: Rule
    arguments: Mapping[str, Any]

    def is_met(self, text: str) -> bool:
        """Return whether the text meets this instruction. The text must be stripped and not empty."""
        return self.rule(text, **self.arguments)

    def __str__(self) -> str:
        return f"{self.id}({', '.join(f'{name}={value!r}' for name, value in self.arguments.items())})"


def instruction(id: object, stored: object) -> Instruction:
    """Build an instruction from its id and stored arguments. Raise `ValueError` if either is invalid.

    Keys that the rule does not take are ignored, because data sets pad each row with the keys of all instructions.

    >>> print(instruction("keywords:word_once", {"keyword": ["tea"], "N": None}))
    keywords:word_once(keyword='tea')
    """
    if not isinstance(id, str) or id not in RULES:
        hint = nearest(id, RULES)
        suggestion = f". {hint.removesuffix('?')}" if hint.endswith("?") else ""
        raise ValueError(f"the instruction {id!r:.80} is unknown{suggestion}")
    if not isinstance(stored, Mapping):
        if not is_null(stored):
            raise ValueError(f"the arguments of {id} are not an object")
        stored = {}
    rule = RULES[id]
    try:
        arguments = {name: _argument(name, stored.get(name), kind) for name, kind in _parameters(rule).items()}
    except (TypeError, ValueError) as error:
        raise ValueError(f"in {id}, {str(error).removesuffix('.')}") from None
    if rule in _IMPOSSIBLE:
        is_impossible, message = _IMPOSSIBLE[rule]
        if is_impossible(**arguments):
            raise ValueError(f"in {id}, {message}")
    return Instruction(id, rule, arguments)


@functools.cache
def _parameters(rule: Rule) -> dict[str, Any]:
    """Return the name and type of each argument that a rule takes besides the text."""
    hints = typing.get_type_hints(rule, include_extras=True)
    return {name: kind for name, kind in hints.items() if name not in ("text", "return")}


def _argument(name: str, value: Any, kind: Any) -> Any:
    """Validate one stored argument, and convert it to the type `kind`."""
    if value is None:
        raise ValueError(f"`{name}` is missing")
    if is_sequence(value):
        value = tuple(value)
        if any(map(is_null, value)):
            raise ValueError(f"`{name}` has a blank entry")
        if kind is not Texts and len(value) == 1:  # IFEvalG's generator puts some single words in a list
            (value,) = value
    return _checked(name, value, kind) if isinstance(value, (str, int, float)) else checked(name, value, kind)


_checked = functools.lru_cache(maxsize=4096, typed=True)(checked)
"""A cached `checked`. Data sets repeat a few values, and validating one takes as long as applying its rule."""
