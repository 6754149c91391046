"""Grade one reply against a gold's aliases."""

import functools
import re
from collections.abc import Callable

from rewards._core.verdict import Verdict, all_or_nothing
from rewards._reading.answers.blocks import TAGS
from rewards._reading.answers.find import Search, find_answer
from rewards._reading.answers.phrases import phrase_reader
from rewards._reading.answers.text import Answer
from rewards._reading.answers.words import HEDGES, OR_WORDS
from rewards._reading.marks import Pairs
from rewards._reading.reply import Reply

from .aliases import MAX_CHARS
from .spelling import Spelling, spelling, words
from .squad import f1

_YES_OR_NO = re.compile(
    r"(?is)(yes|no)[,.;:!] (?!\d|.*\b(?:yes|no|nope|or|but|maybe|perhaps|actually|wait|I (?:don't|do not) know)\b)"
)
"""Matches a `yes` or `no` whose explanation does not hedge or reverse it, as in `No, it was not`."""
_ALTERNATIVE = re.compile(
    rf"""(?<=\S\ )(?:{"|".join(sorted(OR_WORDS))}|OR|and/or|vs\.|maybe|perhaps|possibly)(?=\ \S)
      | (?<=\S)(?:[,;]\ |\ \()(?:or|{"|".join(sorted(HEDGES))})(?=,?\ \S)
      | (?<=\w)(?:\ [/|]\ ?|[/|]\ |\?+(?=\W*\w)|\?\))
      | (?i:\byes\W+(?:and\ )?no\b|\bno\W+(?:and\ )?yes\b)""",
    re.VERBOSE,
)
"""Matches a second guess: `Paris or Rome`, `Paris, possibly Rome`, `Paris / Rome`, `Paris (Rome?)`, `yes no`."""
_ASKS_FOR_ORDER = re.compile(r"(?i)\b(?:order|sequence|respectively|rank|sort|arrange|chronological)")
_REMARK = re.compile(r"(?<!\S)\([^()]*\)(?![^ .,])|, (?:who|which) .*")
"""Matches a remark in a gold: `(film)`, `, who was king`."""
_DATE = re.compile(r"(?:\d+d)?(\d+m(\d+)y)")
"""Matches a normalised date such as `4d7m1776y`. The groups are its month with its year, and its year."""
_COUNT = re.compile(r"([\d,.]+) ([^\W\d]{3,})")
"""Matches a number and a noun: `88 days`."""
_SHOWN_ALIASES = 5


def _same(one: str, other: str) -> bool:
    return max(len(one), len(other)) <= MAX_CHARS and spelling(one).items == spelling(other).items


def short_answer(
    reply: Reply, tags: Pairs | None, question: Callable[[], str], *, whole_blocks: bool = False
) -> Answer | str:
    """Return the answer as it was written, or the reason why there is none."""
    return find_answer(reply, Search(phrase_reader(question, _same), tags=tags or TAGS, whole_blocks=whole_blocks))


def judge(
    reply: Reply, aliases: tuple[str, ...], tags: Pairs | None, question: Callable[[], str], *, by_f1: bool
) -> Verdict:
    """Grade one reply by exact match after normalisation, or with `by_f1` by its best token F1 over the aliases."""
    gold = shown(aliases)
    found = short_answer(reply, tags, question)
    if isinstance(found, str):
        return Verdict(0.0, found, None, gold)
    answer = found[-1]
    if max(map(len, found)) > MAX_CHARS:
        return Verdict(0.0, "too_large", None, gold)
    if len(found) > 1 and not all(_same(other, answer) for other in set(found)):
        return Verdict(0.0, "several_answers", ", ".join(found)[:MAX_CHARS], gold)
    if _offers_another(answer, aliases):
        return Verdict(0.0, "several_answers", answer, gold)
    if by_f1:
        value = _best_f1(answer, aliases)
        return Verdict(value, "correct" if value == 1 else "partial" if value else "wrong", answer, gold)
    answer = _point_of(answer, aliases)
    is_right = answer in aliases or _matches(answer, aliases, question)
    if not is_right and (count := _COUNT.fullmatch(answer)) and count[2].lower() in words(question()):
        is_right = _matches(count[1], aliases, question)  # `88 days` for `88`, where the question asks for days
    return all_or_nothing("correct" if is_right else "wrong", answer, gold)


def shown(aliases: tuple[str, ...]) -> str:
    """Return the gold as the logs show it."""
    return " | ".join([*aliases[:_SHOWN_ALIASES], "…"] if len(aliases) > _SHOWN_ALIASES else aliases)


def _offers_another(answer: str, aliases: tuple[str, ...]) -> bool:
    """Whether the answer hedges. A mark that an alias has too, such as the `or` of `Trick or Treat`, is no hedge."""
    marks = {mark.strip(" (),;").lower() for mark in _ALTERNATIVE.findall(answer)}
    if not marks or any(_same(answer, alias) for alias in aliases):
        return False
    return not any(all(re.search(rf"(?i){_whole(mark)}", alias) for mark in marks) for alias in aliases)


def _whole(mark: str) -> str:
    """Return a pattern that matches a word only as a whole word, and punctuation anywhere."""
    return rf"\b{mark}\b" if mark.isalpha() else re.escape(mark)


def ballot(answer: str) -> str:
    """Return an answer's key for a majority vote. Answers that normalise alike share a key."""
    return ", ".join(spelling(answer).items)


def _point_of(answer: str, aliases: tuple[str, ...]) -> str:
    """Return the `No` of `No, it was not` if the gold is yes or no. Any other answer is returned unchanged."""
    if (word := _YES_OR_NO.match(answer)) and all(alias.lower() in ("yes", "no") for alias in aliases):
        return word[1]
    return answer


def _matches(answer: str, aliases: tuple[str, ...], question: Callable[[], str]) -> bool:
    """Whether the answer equals an alias after normalisation. A list may be reordered unless the order is asked for."""
    whole, items = spelling(answer)
    # As with a rounded number, an answer may be more exact than a gold that gives only the month or the year.
    wholes = (whole, *date.groups()) if (date := _DATE.fullmatch(whole)) else (whole,)
    is_reordered = False
    for alias in aliases:
        for wanted in _spellings(alias):
            if wanted.whole in wholes:
                return True
            is_reordered |= wanted.items == items
    return is_reordered and not _ASKS_FOR_ORDER.search(question())


@functools.lru_cache(16_384)
def _spellings(alias: str) -> list[Spelling]:
    """Return an alias normalised with and without its remark, such as `(film)`.

    Only a gold's remark is optional. An answer's remark could hold a second guess.
    """
    spellings = [spelling(alias)]
    if ("(" in alias or "," in alias) and (bare := _REMARK.sub("", alias).strip(" .")):
        spellings.append(spelling(bare))
    return spellings


def _best_f1(answer: str, aliases: tuple[str, ...]) -> float:
    """Return the answer's highest token F1 over the aliases."""
    given = words(answer)
    if not given:  # normalisation removes all of an answer such as `A`, so compare it as written
        return float(answer.lower() in map(str.lower, aliases))
    if answer in aliases:
        return 1.0
    return max(f1(given, wanted) for wanted in _tokens_of(aliases))


@functools.lru_cache(256)
def _tokens_of(aliases: tuple[str, ...]) -> list[list[str]]:
    return [words(alias) for alias in aliases]
