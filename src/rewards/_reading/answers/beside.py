"""Check the text directly before and after a marked answer for another guess, a denial or more of a formula."""

import re

import regex

from .sentences import sentence_at
from .text import Answer, Reader, plain
from .words import SCALE_WORDS, idle_tail, roles_in

NAME = regex.compile(r"(?r)(?<![-+*/^\\\w]|[-+*/^]\s)(?:\\[a-z]+|[A-Za-z]{1,3})(?:_\{?\w+\}?)?(?:\(\w\))?\s*=\s*")
"""Matches backwards the name that is assigned a value: `x = `, `v_0 = `, `f(x) = `."""
_DECORATION = regex.compile(
    r"""\n[ \t]*[-•]\ | \((?:[1-9a-d]|[iI]{1,3})\) | \\hspace\{[^{}]*\} | \^\{?[23]?
      | \\[][(),:;!\s\\$%] | [\s$*~{}%°] | \\(?:boxed|q?quad|text\w*|mathrm|mbox|displaystyle|circ)\b""",
    regex.VERBOSE,
)
r"""Matches layout that carries no meaning between two answers: a bullet, `(ii)`, `\quad`, `$`, `\text`."""
_PIECES = regex.compile(r"\\?[\p{L}\p{M}]+|\.\.\.|\S")
"""Matches one word, LaTeX command, ellipsis or other character."""
_SEPARATORS = frozenset({",", ";", "/", "|", "&", "and", "，", "、", "和"})
_IDLE = _SEPARATORS | {"(", ")", "...", "as", "well", "also"}
"""What may separate two items of a list."""
_AGAINST = frozenset({"or", "doubt", "deny", "suppose"})
"""The roles of words that cast doubt on an answer that follows them."""
_NO_JOINT = frozenset({"contrast", "turn", "retract", "conclude", "confirm", "hearsay"})
"""The roles of words that start a new thought, so that the answers on either side are not one list."""
_MAX_PIECES, _NEAR_CHARS = 12, 120

_THIN = r"(?:\ |\\[,;!])*"
_FORMULA_BEFORE = regex.compile(
    rf"""(?r)(?<!(?:^|\n)[ \t>]*|(?:\p{{L}}\p{{L}}|[*.:])\ )[-−]{_THIN} | (?<![^\n$\ ])[-−]
      | (?:[+×·/^√]|(?<=[^\W_])_|\\(?:times|cdot|div|pm|sqrt|pi|log|ln|sin|cos|tan)\(?){_THIN}\{{?
      | \\(?:d?frac|sqrt(?:\[\w\])?)\{{ | \\d?frac\{{[^{{}}]*\}}\{{ | (?:\\neq?|≠|~~)[\s$]*
      | (?<=(?:(?<!=)\ |[$(])\d+)(?:\.|\\[,!])?""",
    regex.VERBOSE,
)
r"""Matches backwards the start of a formula that runs into a box: `-`, `2 \times`, `\frac{1}{`, `\neq`."""
_SCALES = "|".join(sorted((word for word in SCALE_WORDS if len(word) > 1 or word in "万亿"), key=len, reverse=True))
_FORMULA_AFTER = re.compile(
    rf"""[0-9a-fixyzn](?![a-z]) | \.[0-9] | ,[0-9]{{3}} | \*\*[0-9(] | (?:\\left)?\((?=[0-9]|[a-z][-+^)])
      | {_THIN}+
        (?: \\(?:sqrt|pi|d?frac|sin|cos|tan|ln|log)(?![a-z]) | [√π]
          | \^(?!\{{?\s*(?:\\circ|\\text|\\mathrm|o\b|[a-z]{{2}}))
          | (?:[-+−×·/]|\*(?!\*)|\\(?:times|cdot|div|pm))\ *+(?:[0-9(]|\\(?:sqrt|pi|d?frac)|[b-z](?![a-z])(?<![msgh]))
          | (?:\$|\\\))?\ *+(?:\\text\{{\ *)?(?:{_SCALES}|and\ a\ half)(?![a-z]) )""",
    re.VERBOSE,
)
r"""Matches the rest of a formula after a box: `.5`, `\sqrt3`, `^2`, `+ 1`, ` million`."""
_OPENINGS = frozenset({"\\(", "\\[", " $", "$$", "[ "})
"""What most often stands before a box that starts its formula, so that `_FORMULA_BEFORE` need not be tried."""
_JOINTS = (",", "/", " and", " of", " than")
"""Endings of the text before an answer that may join it to another value, although they express no doubt."""
_INSTEAD_OF = ("than", "instead of")
_OPENS_A_FORMULA = " \n$*\\(["


def name_before(text: str, start: int, end: int) -> str:
    """Return the assignment, such as `x = `, that `text[start:end]` ends with, or `""` if there is none."""
    start = max(start, end - 24)
    name = "=" in text[start:end] and NAME.match(text, start, end)
    return name[0] if name else ""


def joins(gap: str) -> str:
    """Return `"or"` or `"and"` if the text between two candidates makes them one list. Otherwise return `""`."""
    pieces = _PIECES.findall(_DECORATION.sub(" ", gap).lower())
    roles = roles_in(" ".join(pieces))
    if len(pieces) > (8 if "alternatively" in pieces else _MAX_PIECES) or roles & _NO_JOINT or "no" in pieces:
        return ""
    ends = [at for at, piece in enumerate(pieces) if piece in ".!?:。"]
    if ends and pieces != ["."]:  # a new sentence is a correction, unless it starts with a word such as `Or`
        next_word = "".join(pieces[ends[0] + 1 : ends[0] + 2])
        goes_on = next_word == "alternatively" or "or" in roles_in(next_word)
        return "or" if len(ends) == 1 and goes_on else ""
    if roles & {"or", "doubt"} or "alternatively" in pieces:
        return "or"
    # The only other words allowed are the first answer's unit, as in `\boxed{4} cm and \boxed{5} cm`.
    unit = next((at for at, piece in enumerate(pieces[:3]) if piece in _SEPARATORS), 0)
    return "and" if ends or (all(map(str.isalpha, pieces[:unit])) and _IDLE.issuperset(pieces[unit:])) else ""


def ends_a_formula(lead: str) -> bool:
    r"""Whether a box after this text is only the end of the value, as in `-\boxed{4}`."""
    starts_apart = lead[-1:] == "\n" or lead[-2:] in _OPENINGS
    return (not starts_apart or "\\ne" in lead or "≠" in lead) and bool(_FORMULA_BEFORE.match(lead))


def starts_a_formula(rest: str) -> bool:
    r"""Whether a box before this text is only the start of the value, as in `\boxed{2}\sqrt3`."""
    return bool(_FORMULA_AFTER.match(rest))


def guess_before(lead: str, rest: str, reader: Reader) -> Answer | None:
    r"""Return another guess in the text that leads up to a marked answer, such as the `4` of `4 or \boxed{5}`.

    The result is empty if there is none. It is `None` if the words before the answer deny it or only suppose it.
    """
    lead = lead.rstrip(_OPENS_A_FORMULA)
    if _AGAINST.isdisjoint(roles_in(lead[-40:])) and not lead.endswith(_JOINTS):
        return ()
    words = lead.split()
    verb = " ".join(words[-3:] if words[-1] in ("be", "to", "but", "é", "è", "es") else words[-1:])[-20:]
    if lead[-1].isalpha() and ("deny" in roles_in(verb if " " in lead else lead[-4:]) or lead.endswith(_INSTEAD_OF)):
        return None
    if "suppose" in roles_in(idle_tail(lead)) and not lead.endswith("if"):
        return None
    name = name_before(lead, 0, len(lead))
    lead = lead.removesuffix(name)
    rival = next(reversed(reader.candidates(lead)), None)
    joint = rival and joins(lead[rival.end :])
    if not rival or not joint or (name and "=" in rival.text and not rival.text.startswith(name.rstrip())):
        return ()
    is_listed = rival.text.startswith("between") or (reader.takes_phrases and len(rival.text) == 1)
    is_listed = is_listed and not roles_in(lead[-20:]) & {"deny"}
    is_guess = (joint == "or" or is_listed) and not _in_another_unit(rival.text, rest[:20], reader)
    return (plain(rival.text),) if is_guess else ()


def guess_after(text: str, end: int, reader: Reader) -> Answer:
    r"""Return another guess after the answer that ends at `end`, such as the `6` of `\boxed{4} or 6`."""
    if text.startswith("$", end):
        end += 1
    near = text[end : end + _NEAR_CHARS]
    rival = next(iter(reader.candidates(near)), None)
    if not rival:
        words = plain(sentence_at(near, 0)[0]).strip("(), ").split()
        return (words[1],) if len(words) == 2 and "or" in roles_in(words[0]) else ()
    gap = near[: rival.start]
    joint = joins(gap.removesuffix(name_before(near, 0, rival.start)))
    if not joint or (joint == "or" and _in_another_unit(rival.text, gap, reader)):
        return ()
    rest = plain(sentence_at(text, end + rival.start)[0]).strip("$)")
    is_listed = gap.strip(" $*") in (",", "and", ", and", "/", "\n", ".\n") and ": " not in rest
    if reader.is_value(rest) and (joint == "or" or is_listed):
        return (rest,)
    return (plain(rival.text),) if joint == "or" else ()


def _in_another_unit(rival: str, after_the_answer: str, reader: Reader) -> bool:
    """Whether two numbers have different units, so that one restates the other: `5 hours, or 300 minutes`."""
    own = _PIECES.findall(_DECORATION.sub(" ", after_the_answer.replace("%", " percent")))[:1]
    theirs = [piece for piece in _PIECES.findall(_DECORATION.sub(" ", rival))[1:] if piece.isalpha() and piece[1:]]
    own = [unit for unit in own if unit.isalpha() and not roles_in(unit) and unit != "and"]
    return not reader.takes_phrases and theirs != own and (bool(theirs) or own == ["percent"])
