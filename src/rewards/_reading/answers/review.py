"""Decide whether the text after an answer withdraws or replaces it. Remarks and checks do neither."""

import regex

from .sentences import UNSURE, asserted, is_given, sentences_in
from .text import MAX_STATEMENT_CHARS, Answer, Candidate, Reader, plain
from .words import FUNCTION_WORDS, IS, idle_tail, roles_in
from .working import is_working

_NOT_ABOUT_THE_ANSWER = regex.compile(r"(?si)```.*?(?:```|$)|<(\w{1,20})>[^<]*+</\1>|\bconfidence\W{0,3}:[^\n]*")
"""Matches a code fence, a tagged block such as `<note>...</note>`, or a line such as `Confidence: 90%`."""
_CALLED_WRONG = regex.compile(
    r"""(?i)(?<!\b(?:if|whether)\ )
        (?:\b(?:that|this|it|(?:the|my|that|this)\ (?:above\ )?(?:answer|result))|^[\s$*\\),]*+(?:which)?)
        (?: (?:'s|\ ?is|\ ?was|\ seems|\ looks|\ must\ be)
            \ (?:wrong|incorrect|false|not\ (?:right|correct|true|it|the\ answer)|a\ mistake|an\ error)
          | \ (?:isn't|wasn't|can't\ be|cannot\ be)(?:\ right|\ correct|,|$) )""",
    regex.VERBOSE,
)
"""Matches words that call an answer wrong: `that is incorrect`, `my answer was a mistake`, `which can't be right`."""
_NEAR_CHARS, _FEW_CHARS = 700, 30
_IDLE = frozenset({"conclude", "explain", "step", "resume", "hearsay", "suppose", "or"})
"""A sentence whose words have only these roles does not affect the answer."""
_OPEN_ENDS = tuple(",=+-/^×·<(:，\\")
"""A text that ends with one of these characters was cut off."""
_ELLIPSES = ("..", "…")
_FORMULA_DELIMITERS = ((r"\(", r"\)"), (r"\[", r"\]"))


def review(answer: str, rest: str, reader: Reader, *, is_statement: bool) -> Answer | str:
    """Return the answer that the reply ends up with, or the reason `withdrawn` or `unfinished_reasoning`.

    `rest` is the text after the answer. `is_statement` says that the answer was given in prose, not in a box or tags.
    """
    if len(rest) > 2 * _NEAR_CHARS:
        if is_statement and len(rest) > 2 * MAX_STATEMENT_CHARS:
            return "unfinished_reasoning"
        rest = f"{rest[:_NEAR_CHARS]}\n{rest[-_NEAR_CHARS:]}"
    rest = prose_of(rest)
    if rest.lstrip("$*\\), ").startswith("but "):
        rest = rest.replace("but ", "however ", 1)  # `but` counts as a contrast only in the answer's own sentence
    roles = roles_in(rest)
    if _breaks_off(rest.rstrip(), roles):
        return "unfinished_reasoning"
    if roles <= {"explain"} and "**" not in rest and "it" not in rest.lower().split():
        return (answer,)
    if not (sentences := sentences_in(rest)):
        return (answer,)
    state, closing = _state_after(answer, sentences, reader, may_deny="deny" in roles), sentences[-1].text
    if state == "hedged" or (state == "stands" and is_statement and _is_left_open(answer, closing, reader)):
        return "withdrawn"
    is_open = state == "falls" or _concludes_anew(answer, closing, roles, reader)
    last = asserted(closing, reader, in_bold=not is_open)
    if last is None:
        return (answer,) if state == "stands" else "withdrawn"
    if not reader.same(last, answer):
        return (last,)
    return (answer,) if state == "stands" or not roles_in(closing) - {"conclude", "confirm"} else "withdrawn"


def prose_of(text: str) -> str:
    """Return a text without its programs, its tagged blocks and a stated confidence."""
    return _NOT_ABOUT_THE_ANSWER.sub("\n", text) if "`" in text or "<" in text or "onfidence" in text else text


def is_complete(text: str) -> bool:
    """Whether a text ends as a sentence does, and was not cut off."""
    text = text.rstrip()
    tail = text[-_NEAR_CHARS:]
    is_open = any(tail.rfind(opening) > tail.rfind(closing) for opening, closing in _FORMULA_DELIMITERS)
    return not (is_open or text[-1:].isalnum() or text.endswith(_OPEN_ENDS + _ELLIPSES))


def _breaks_off(rest: str, roles: frozenset[str]) -> bool:
    """Whether working goes on after an answer, and stops in the middle of a sentence."""
    if is_complete(rest) or rest.endswith(_ELLIPSES):
        return False
    words = rest.split()
    if roles_in(" ".join(words[-2:])) & {"resume", "turn"} or words[-1] == "however":
        return True
    is_thinking = bool(roles & {"contrast", "turn", "resume"}) or "?" in rest[:200].replace("？", "?")
    few_words = 6 if rest[-1] in ":，" else 2  # a short line that ends in a colon is a heading
    stops_in_a_clause = words[-1] in FUNCTION_WORDS or (rest[-1] in ",=+(:，" and len(words) > few_words)
    return stops_in_a_clause or (is_thinking and len(rest) > _FEW_CHARS)


def _state_after(answer: str, sentences: list[Candidate], reader: Reader, *, may_deny: bool) -> str:
    """Return what these sentences do to the answer.

    `"stands"` means that it is kept, `"falls"` that it is denied or replaced, and `"hedged"` that another answer is
    offered as well.
    """
    state, is_turned, subject_is_other = "stands", False, False
    for sentence, start, _ in sentences:
        roles = roles_in(sentence)
        if roles <= _IDLE and state == "stands" and not is_turned and not may_deny:
            continue
        found = reader.candidates(sentence)
        is_turned |= "turn" in roles
        own = [one for one in found if reader.same(plain(one.text), answer)]
        others = [one for one in found if one not in own and not is_working(one.text) and "hearsay" not in roles]
        alike = [one for one in others if not reader.takes_phrases or _shape(one.text) == _shape(answer)]
        wrong = _CALLED_WRONG.search(sentence) if "deny" in roles else None
        if wrong and (before := [one for one in found if one.end <= wrong.start()]):
            subject_is_other = before[-1] not in own
        is_wrong = wrong and (is_turned or not subject_is_other) and not _is_explained_no(answer, wrong[0])
        # Some languages put `not` after the value.
        is_denied = start == 0 and not sentence.isascii() and len(sentence) < 12 and not found
        is_denied = "deny" in roles and (is_denied or any(_is_denied(one, sentence) for one in own))
        if is_wrong or is_denied or ("retract" in roles and "suppose" not in roles):
            state = "falls"
        elif any(_is_offered(one, sentence) for one in alike):
            state = "hedged"
        elif own or ("confirm" in roles and not others):
            is_turned = False
            if state == "turned":
                state = "stands"
        elif others and state == "stands":
            is_contrasted = "contrast" in roles and not roles & UNSURE and alike and _is_claimed(alike[-1], sentence)
            state = "turned" if is_turned or is_contrasted else state
        subject_is_other = found[-1] not in own if found else subject_is_other
    return "falls" if state == "turned" else state


def _is_explained_no(answer: str, called: str) -> bool:
    """Whether words such as `it is false` only explain the answer `False` or `No`, and do not withdraw it."""
    return called.endswith("false") and answer.lower().strip("}").endswith(("false", "no"))


def _is_denied(candidate: Candidate, sentence: str) -> bool:
    """Whether the sentence denies this candidate, as in `It is not 5` or `5 is wrong`."""
    before, after = sentence[: candidate.start].removesuffix("be ").split()[-1:], sentence[candidate.end :]
    ends_its_clause = len(after.partition(",")[0].split()) <= 2
    return ("deny" in roles_in("".join(before)[-9:]) and ends_its_clause) or bool(_CALLED_WRONG.match(after))


def _is_offered(candidate: Candidate, sentence: str) -> bool:
    """Whether a candidate is put forward as another possible answer: `It might also be 6`, `B is also correct`."""
    before, after = idle_tail(sentence[: candidate.start]), sentence[candidate.end :].lower().split()
    is_possible = "doubt" in roles_in(before) and len(after) <= 2
    return is_possible or ("confirm" in roles_in(" ".join(after[:3])) and not {"also", "too"}.isdisjoint(after[:4]))


def _is_claimed(candidate: Candidate, sentence: str) -> bool:
    """Whether a sentence leads up to the candidate, and does not merely mention it."""
    before, after = sentence[: candidate.start].lower().split() or [""], sentence[candidate.end :].strip("*$ ")
    more = after.split(",")[0].split("(")[0].split()
    ends_its_clause = not more or (len(more) == 1 and more[0] not in FUNCTION_WORDS and candidate.text[0].isdigit())
    follows_a_preposition = before[-1] in ("in", "of", "with", "for", "by")
    return (ends_its_clause and not follows_a_preposition) or after.startswith(("is the", "instead"))


def _shape(text: str) -> tuple[bool, bool]:
    """Return whether a text has digits and whether it is in lower case. That tells numbers, names and words apart."""
    return any(map(str.isdigit, text)), text.islower()


def _is_left_open(answer: str, closing: str, reader: Reader) -> bool:
    """Whether the reply takes up its working again, and ends without a result or on another one."""
    roles = roles_in(closing)
    if "step" in roles and not roles & UNSURE and "=" in closing:
        return not any(reader.same(plain(one.text), answer) for one in reader.candidates(closing))
    is_open = bool(roles & {"turn", "resume"}) and "let me know" not in closing.lower()
    return is_open and not ("confirm" in roles or any(map(str.isdigit, closing)))


def _concludes_anew(answer: str, closing: str, roles_since: frozenset[str], reader: Reader) -> bool:
    """Whether the closing sentence gives a result of its own: `So it is 7`, `It is 7`, `The right sum is 7`."""
    roles, found = roles_in(closing), reader.candidates(closing)
    if not found or any(reader.same(plain(one.text), answer) for one in found):
        return False
    last = found[-1]
    before, value = closing[: last.start].lower().split(), plain(last.text).rpartition("=")[2].strip()
    is_stated = bool(before) and before[-1] in (*IS, "was")
    if not _is_claimed(last, closing) or (reader.takes_phrases and _shape(value) != _shape(answer)):
        return False
    if "confirm" in roles:
        return is_stated and "=" not in last.text
    if not reader.takes_phrases and (is_given(value, reader) or ("=" in last.text and not reader.asked())):
        return False  # a check ends on a number from the question
    is_bare = is_stated and before[-2:-1] == ["it"] and len(before) <= 3
    return is_bare or "conclude" in roles_in(closing[:10]) or bool(roles_since & {"contrast", "turn"})
