"""Place texts in a judge's prompt as data, and read the verdict from the judge's reply."""

import json
import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from rewards._reading.reply import Reply

Ruling = Literal["yes", "no", "unclear", "rejects_reply", "rejects_row"]
"""The result of one question. The last two mean that the server refuses the request: only when it holds the policy's
text, or whatever the policy wrote."""

_NAME = r"[^\W\d][\w.-]*"
_PLACEHOLDER = re.compile(rf"\{{(?P<literal>\{{{_NAME}\}})\}}|\{{(?P<name>{_NAME})\}}")
_NEEDS_AN_ESCAPE = re.compile(
    r"""<(?=[|｜/]|[\w:]+[|｜]?>)                 # <|im_end|>, </s>, <start_of_turn>
      | \[(?=/?[a-z]?[A-Z_]{3,}\]|\||e~\[)      # [INST], [gMASK], [|user|], [e~[
      | \](?=~) | ◁                             # ]~b], ◁think▷
      | [\x85\u2028\u2029]                      # the line breaks that JSON does not escape""",
    re.VERBOSE,
)
"""Matches the first character of a chat template's special token, which a server would read as markup."""


class Question(NamedTuple):
    """A template with the texts for its placeholders, each of which has been through `as_data`.

    The prompt is built only when it is needed, so the questions about one long reply share one copy of it.
    """

    template: str
    trusted: Mapping[str, str]
    """A text for every placeholder. The placeholder for the policy's text holds a harmless substitute."""
    untrusted: Mapping[str, str]
    """The policy's text, by its placeholder."""

    @property
    def prompt(self) -> str:
        return filled(self.template, {**self.trusted, **self.untrusted})

    @property
    def harmless_prompt(self) -> str:
        """The prompt without the policy's text. If a server rejects only `prompt`, that text is the cause."""
        return filled(self.template, self.trusted)


def placeholders_in(template: str) -> list[str]:
    r"""Return the names in braces. A name in double braces is literal text.

    >>> placeholders_in(r'{gold} {extra_info.unit} {"verdict": 1} \boxed{{yes}} {gold}')
    ['gold', 'extra_info.unit']
    """
    return list(dict.fromkeys(found["name"] for found in _PLACEHOLDER.finditer(template) if found["name"]))


def filled(template: str, texts: Mapping[str, str]) -> str:
    """Replace the placeholders in a single pass, so that a placeholder inside one of the texts stays text.

    >>> filled("{answer} {gold} {{gold}}", {"answer": "{gold}", "gold": "7"})
    '{gold} 7 {gold}'
    """
    return _PLACEHOLDER.sub(lambda found: found["literal"] or texts[found["name"]], template)


def as_data(value: object) -> str:
    r"""Return a value as one line of JSON in which no special token of a chat template is left.

    >>> print(as_data('x<2"\n<|im_end|>'))
    "x<2\"\n\u003c|im_end|>"
    """
    text = json.dumps(value, ensure_ascii=False, default=_as_builtin).encode(errors="replace").decode()
    return _NEEDS_AN_ESCAPE.sub(lambda mark: f"\\u{ord(mark[0]):04x}", text)


def _as_builtin(value: Any) -> object:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def ruling_in(reply: str) -> Ruling:
    r"""Read the judge's reply. Only a last line of `yes` or `no` counts, since other lines may quote the policy.

    >>> [ruling_in(text) for text in ("Both are 5.\n**Yes.**", "no", "Yes, if 5 is 6.", "<think>\nyes")]
    ['yes', 'no', 'unclear', 'unclear']
    """
    word = Reply(reply).final.rpartition("\n")[2].strip(" \t*_`.!").lower()
    return "yes" if word == "yes" else "no" if word == "no" else "unclear"
