"""Find the answer that a completion commits to. The search runs from the end, and most of the text is never read."""

import itertools
from collections.abc import Iterator

import regex

from .boxes import DECORATION, HEDGE, joined_with, last_box
from .limits import MAX_ANSWER_CHARS, TooLarge
from .reading import read
from .values import Named, Unparsed, Value, Words
from .vocabulary import CHANGES_A_VALUE, HEDGES, NEGATIONS

Answer = tuple[str, ...]
"""What was given as the answer: one text, or several side by side. Empty if there is none."""

_MAX_STATEMENTS = 20
_MAX_MENTIONS = 1_000
_MENTIONS = {"nswer": -1, "NSWER": -1, "####": 0}
"""What to search for, and where a statement starts from there."""
_LEAD_IN = regex.compile(
    r"""\#{4}[ \t]*+
      | (?<!\b(?:if|whether|suppose|assume|assuming|maybe|perhaps)\ (?:that\ )?(?:the\ )?(?:\w+\ )?)\banswers?
        (?: [*_}\ ]*+[:=：]
          | (?<=(?:^|\n)[\#*\ ]*(?:final\ )?answer)[*\ \r]*+\n
          | (?:\ (?:to|for|of|in|as|rounded)\ [^.\n$]{1,60}?,?)?[*}]*+\ (?:is|are|(?:should|must|will|would)\ be)\b
        )(?:[\s:}]|\*\*(?=\s))*+""",
    regex.VERBOSE | regex.IGNORECASE,
)
_FORMULA = r"\$\$[^$]++\$\$|\$[^$\n]++\$|\\\((?:[^\\]|\\[^()])*+\\\)|\\\[(?:[^\\]|\\[^][])*+\\\]"
_END_TOKEN = r"<[|｜][^<>]{1,40}[|｜]>|</(?:s|answer|think|solution)>|<(?:eos|end_of_turn|turn\|)>"
_SENTENCE = regex.compile(
    rf"(?:{_FORMULA}|[ap]\.m\.|(?<=\b[A-E])\.(?= \S)|(?!{_END_TOKEN}|\.(?:\s|$|\*)|(?<![0-9)a-z])!)[^\n。])*+"
)
_EXPLANATION = regex.compile(r"[,;]? (?:because|since|which|as)\b|[,;] (?=[a-z]{2,} [a-z])| \((?=[a-z]{2,} )")
_DOUBT = regex.compile(rf"\b(?:or|but|wait|actually|{'|'.join(sorted(HEDGES | NEGATIONS))})\b|\?", regex.IGNORECASE)
_DENIAL = regex.compile(r"\bnot\b|n't", regex.IGNORECASE)
_SECOND_GUESS = regex.compile(
    rf"""(?:{DECORATION})*+(?:(?!or\b)[a-z]++(?:{DECORATION})*+)?
        (?:[,(.]\s*)?(?:{DECORATION})*+(?i:or|maybe|perhaps|possibly)\b(?:{DECORATION}|,|{HEDGE})*+
        (?P<guess>(?:[a-z]\s*=\s*)?(?:-?\.?[0-9]|-?\\(?:d?frac|sqrt|pi)|\(?[A-E]\b(?!\ [a-z]))
            (?:[^\s$,.)\\]|[.,][0-9]|\\[a-z%])*+)""",
    regex.VERBOSE,
)
_FORMULAS = regex.compile(_FORMULA)
_LINE_END = regex.compile(r"\.?[ \t\r]*(?:\n|$|<)")
_END_TOKENS = regex.compile(_END_TOKEN)
_EMPHASIS = regex.compile(r"^(?:\*+|__|`+)|\*\*(?![0-9(a-z-])|\*\*(?=[0-9(a-z-][^*]*\*\*)|(?<!\^)(?:\*+|__|`+)$")
_DELIMITED = regex.compile(r"\$++([^$]*+)\$++|\\\(((?:(?!\\\)).)*)\\\)|\\\[((?:(?!\\\]).)*)\\\]", regex.DOTALL)


def find_answer(text: str, start: int, *, require_box: bool) -> Answer:
    """The last explicit answer in `text[start:]`."""
    box = last_box(text, start, len(text))
    block = last_block(text, start, box.end if box else start)
    if block and (box is None or box.start < block[0]):
        content = text[block[0] : block[1]]
        answer: Answer = (_in_block(content),)
        end = block[1]
    elif box:
        answer, end = (*joined_with(text, start, box), *_second_guess(text, box.end)), box.end
    else:
        answer, end = (), start
    if not require_box and len(text) - end > len("#### "):
        if stated := last_statement(text, end, must_be_value=bool(answer)):
            return (stated,)
    return answer


def find_box(text: str) -> Answer:
    """The last boxed answer, which is all that counts inside reasoning."""
    box = last_box(text, 0, len(text))
    return (*joined_with(text, 0, box), *_second_guess(text, box.end)) if box else ()


def last_block(text: str, start: int, closed_after: int) -> tuple[int, int] | None:
    """Where the content of the last `<answer>` block that is not blank starts and ends."""
    end = len(text)
    while (close := text.rfind("</answer>", closed_after, end)) >= 0:
        end = text.rfind("<answer>", start, close)
        if end < 0:
            break
        begin = end + len("<answer>")
        close = text.find("</answer>", begin)
        if text[begin:close].strip():
            return begin, close
    return None


def last_statement(text: str, start: int, *, must_be_value: bool) -> str | None:
    """What the last `Answer: ...`, `The answer is ...` or `#### ...` states.

    With `must_be_value`, as after a box, only one that states a value and nothing else counts.
    """
    mentions = itertools.islice(_mentions(text, start), _MAX_MENTIONS)
    lead_ins = filter(None, (_LEAD_IN.match(text, at) for at in mentions))
    prose = None
    for lead_in in itertools.islice(lead_ins, _MAX_STATEMENTS):
        sentence = _SENTENCE.match(text, lead_in.end(), lead_in.end() + MAX_ANSWER_CHARS // 10)
        assert sentence
        stated = plain(sentence[0])
        if not stated or sentence.end() == sentence.endpos < len(text):
            continue
        is_heading = lead_in[0].startswith("#") and not _LINE_END.match(text, sentence.end())
        value = read(stated)
        if _is_value(value) and not is_heading:
            guesses = _second_guess(text, sentence.end())
            return f"{stated} or {guesses[0]}" if guesses else stated
        if must_be_value or lead_in[0].startswith("#"):
            continue
        if inside := _value_in_prose(stated):
            return inside
        if not isinstance(value, Words) or " " not in value.text or _DENIAL.search(stated):
            if value != Words("correct"):
                return prose or stated
        else:
            prose = prose or stated  # perhaps only a remark on an earlier statement
    return prose


def _mentions(text: str, start: int) -> Iterator[int]:
    """From last to first. On a long text, `str.rfind` is ten times as fast as a pattern."""
    found = {needle: text.rfind(needle, start) for needle in _MENTIONS}
    while (at := found[needle := max(found, key=found.__getitem__)]) >= 0:
        yield max(start, at + _MENTIONS[needle])
        found[needle] = text.rfind(needle, start, at)


def plain(text: str) -> str:
    """Text without emphasis, a closing full stop, end tokens or the delimiters of one formula."""
    if "<" in text:
        text = _END_TOKENS.sub("", text)
    text = text.strip()
    if "*" in text or "`" in text or "__" in text:
        text = _EMPHASIS.sub("", text.removesuffix(".")).strip() if text.count("**") != 1 else text.strip("*. ")
    if text.endswith(".") and not text.endswith(("..", r"\right.", ".m.")):
        text = text[:-1].rstrip()
    if text[:1] in "$\\" and (formula := _DELIMITED.fullmatch(text)):
        text = formula[formula.lastindex or 0].strip()
    return text


def _in_block(content: str) -> str:
    """A block is the answer as a whole, unless it is prose that states one."""
    if len(content) > MAX_ANSWER_CHARS:
        return last_statement(content, 0, must_be_value=False) or content.strip()
    text = plain(content)
    if _states_a_value(text):
        return text
    return last_statement(text, 0, must_be_value=False) or _value_in_prose(text) or text


def _states_a_value(text: str) -> bool:
    try:
        return _is_value(read(text))
    except TooLarge:  # long prose, which may still close with a statement
        return False


def _value_in_prose(prose: str) -> str | None:
    """The value in `5, because ...` or in `There are $5$ ways`, unless the words leave any doubt about it."""
    if _DOUBT.search(prose):
        return None
    explanation = _EXPLANATION.search(prose)
    if explanation and _is_value(read(head := plain(prose[: explanation.start()]))):
        return head
    formulas, words = _FORMULAS.findall(prose), _FORMULAS.sub(" ", prose).lower()
    if len(formulas) != 1 or regex.search(r"[0-9\\=<>+%^]|-(?![a-z])", words):
        return None
    return None if CHANGES_A_VALUE.intersection(regex.findall("[a-z]+", words)) else plain(formulas[0])


def _second_guess(text: str, end: int) -> Answer:
    r"""The `6` of `\boxed{4} or 6`."""
    match = _SECOND_GUESS.match(text, end, end + 200) if len(text) - end > 4 else None
    return (match["guess"],) if match else ()


def _is_value(value: Value) -> bool:
    if isinstance(value, Words):
        return value.text in ("true", "false")
    return _is_value(value.value) if isinstance(value, Named) else not isinstance(value, Unparsed)
