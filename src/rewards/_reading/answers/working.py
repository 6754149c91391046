"""Find the answer in a box that holds working (steps or prose) as well as the result."""

import regex

from .beside import NAME
from .sentences import asserted, is_given, sentences_in
from .text import Reader, plain
from .words import roles_in

_TEXT = r"\\(?:text(?:bf|rm|it)?|mbox)\s*\{([^{}]*)\}"
_SHOWS_WORKING = regex.compile(
    rf"\\(?:Rightarrow|Longrightarrow|implies|therefore|begin\{{(?:align|gather))|⇒|\\boxed|(?i:answer:)|\{{(?:with|where)\}}"
    rf"|(?={_TEXT}(?<=[a-z][ ,.:][^{{}}]*\}}))"
)
r"""Matches a sign of working: `\Rightarrow`, `\begin{align}`, an inner box, `Answer:`, or prose in `\text{}`."""
_NEXT_STEP = regex.compile(
    r"""\\begin\{(\w*matrix|cases|array)\}(?s:.*?)\\end\{\1\}(*SKIP)(*FAIL)
      | \\\\(?:\[\w+\])? | \\(?:Rightarrow|Longrightarrow|implies|therefore)\b | ⇒ | \\(?:begin|end)\{\w+\*?\}
      | \.(?=[\s\\}]) | (?i:answer:) | ,\s*(?:\\q?quad)?(?=(?:\\?\s)*so\b)""",
    regex.VERBOSE,
)
r"""Matches what separates two steps: `\\`, `\implies`, a full stop, `, so`. Matrices and `cases` are skipped whole."""
_PIECES = regex.compile(rf"{_TEXT}|((?:(?!{_TEXT})(?s:.))++)")
r"""Matches either the words in a `\text{}`, or the formula between two of those."""
_REMARK = regex.compile(r"(?<=[\w}])(?:[,\s]|\\[,;\s]|\\q?quad)*+\\text\{ *(?:with|where) *\}(?=[^=]{1,30}=[^=]*$).*")
r"""Matches the definition of a symbol after the value, such as `\text{ where } k = 2`."""
_LETTER = regex.compile(r"(?<![\\a-z])[a-zA-Z]")
_SPACING = regex.compile(r"&|\\[,;!\s]|\\q?quad|\s")


class Step(str):
    """The last step of some working. `written` is the whole content of the box."""

    written: str


def is_working(content: str) -> bool:
    """Whether a box holds prose or a calculation. A lone value or assignment is not working."""
    left, equals, _ = content.partition("=")
    return bool(_SHOWS_WORKING.search(content) or (equals and not NAME.fullmatch(left + equals)))


def last_step(content: str, reader: Reader) -> str:
    """Return the value that the working in a box ends on. Content that is not working is returned unchanged."""
    if len(content) < 8 or not _SHOWS_WORKING.search(content):
        return content
    shown = _REMARK.sub("", content)
    prose = "".join(words if not formula else _as_formula(formula) for words, formula, _ in _PIECES.findall(shown))
    steps = [step.strip() for step in prose.rpartition("nswer:")[2].split("\n") if any(map(str.isalnum, step))]
    is_list = len(steps) == 1 or not any(is_working(step.strip("$")) for step in steps)
    if not steps or (is_list and shown == content and "nswer:" not in content and reader.is_value(content)):
        return content
    value = _value_of(steps, reader)
    if not value or "doubt" in roles_in(prose) or "or" in roles_in(steps[-1]):
        return content
    sides = value.split("=")
    step = Step(plain("=".join(sides[-2:]) if len(sides) > 2 and not _LETTER.search(sides[-2]) else value))
    step.written = content
    return step


def _value_of(steps: list[str], reader: Reader) -> str | None:
    """Return the last formula or number, unless words deny it. A closing sentence with neither is a remark."""
    if len(steps) == 2 and "$" not in steps[1] and not roles_in(steps[1]) and not reader.candidates(steps[1]):
        steps = steps[:1]
    steps = [sentence.text for sentence in sentences_in(steps[-1])] or steps
    value, formulas = asserted(steps[-1], reader), steps[-1].split("$")[1::2]
    is_last = value and formulas and value.startswith(formulas[-1])
    if not formulas or is_last or (value and "=" not in formulas[-1] and is_given(formulas[-1], reader)):
        return value or (steps[-1] if reader.is_value(steps[-1]) else None)
    is_stated = "=" in formulas[-1] or steps[-1] == f"${formulas[-1]}$"
    return formulas[-1] if is_stated and not roles_in(steps[-1]) & {"deny", "suppose"} else None


def _as_formula(latex: str) -> str:
    """Put each step in dollar signs, on a line of its own."""
    steps = (_SPACING.sub(" ", step).strip(" ,.:") for step in _NEXT_STEP.sub("\0", latex).split("\0"))
    return "\n".join(f" ${step.lstrip('= ')}$ " if step else " " for step in steps)
