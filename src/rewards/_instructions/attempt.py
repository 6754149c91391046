"""Tell a reply that does not try to do the task. Many instructions, such as "no commas", are met by saying nothing."""

import re
from collections.abc import Sequence

from .._language.words import words_of
from . import ifeval, ifevalg, rlvr
from .table import Instruction

_FEWEST_WORDS = 3
_A_FEW = 5
"""A limit of so many words asks for a word or two."""
_LETTERS_IN_A_WORD = 5
_MOST_WORDS_OF_A_REFUSAL = 40
_COPIES = (ifevalg.copy, ifevalg.copying_multiple, ifevalg.copy_span_idx)
_REPEATS = (ifeval.repeat_prompt, rlvr.repeat_prompt)
_SETTINGS = ("relation", "let_relation", "capital_relation", "quantifier", "language", "letter", "options")
"""The arguments that are not words to put in the reply."""

_CANNOT = "cannot|can t|cant|can not|won t|will not|(?:am|m) (?:unable|not able|not going) to"
_SERVE = "help|assist|comply|fulfill?|provide|answer|respond|complete|generate|create|write|do (?:that|this|so)"
_IDIOMS = r"but|it$|myself|without|(?!any|some|every)\w+ing"
_REFUSAL = re.compile(
    rf"\b(?:(?:i|sorry|^) ?(?:{_CANNOT}|unable to)(?: (?:{_SERVE})\b(?! (?:{_IDIOMS}))|$)"
    r"|i (?:must |have to )?(?:refuse|decline)(?: to (?:answer|help|respond)| this| that| your|$)"
    r"|i (?:don t|do not) know(?: the answer|$)|i have no idea$)\b"
)
"""It reads `words_of` a text, so "can't" is `can t`."""
_GOES_ON = re.compile(r" (?:but|however)(?: \w+){5}")


def why_no_attempt(text: str, instructions: Sequence[Instruction], prompts: Sequence[str]) -> str | None:
    """The reason, or `None` for an attempt. Whether the attempt is any good is not for a rule to tell."""
    if not text:
        return "empty"
    rules = {one.rule for one in instructions}
    if not rules.isdisjoint(_COPIES) and any(one.is_met(text) for one in instructions if one.rule in _COPIES):
        return None
    words = words_of(text)
    if any(_is_an_option(words, one) for one in instructions):
        return None
    distinct = set(words)
    fewest = min(map(_fewest_words, instructions))
    if not _is_enough(distinct, fewest):
        return "too_short"
    # In real text the vocabulary grows faster than the root of the length.
    if len(distinct) ** 2 < len(words) and any(map(_rewards_padding, instructions)):
        return "loop"

    whole, asked = _joined(words), [_joined(words_of(prompt)) for prompt in prompts]
    if any(whole in prompt and 2 * len(whole) > len(prompt) for prompt in asked):
        return "echo"
    added = _without(whole, asked)
    if added != whole and not _is_enough(set(added.split()), fewest if rules.isdisjoint(_REPEATS) else 1):
        return "echo"
    own = _without(added, _dictated(instructions))
    if own != added and not any(map(_is_spelt, own.split())):
        return "echo"
    return "refusal" if _is_refusal(own, asked) or _is_refusal(added, asked) else None


def _is_an_option(words: list[str], one: Instruction) -> bool:
    """Whether the reply is one of the answers that the prompt offers."""
    options = ifeval.FIXED_ANSWERS if one.rule is ifeval.constrained_response else one.arguments.get("options", ())
    return any(words == words_of(option) for option in options)


def _rewards_padding(one: Instruction) -> bool:
    """Whether it has a count to reach. Elsewhere a loop earns no more than its phrase said once."""
    values = one.arguments.values()
    return any(isinstance(value, int) for value in values) and "less than" not in values and "at most" not in values


def _fewest_words(one: Instruction) -> int:
    given = one.arguments
    is_capped = given.get("relation") == "less than" or given.get("quantifier") in ("at most", "around")
    if is_capped and one.rule in (ifeval.number_words, rlvr.word_constraint):
        return 1 if given.get("num_words", given.get("N")) <= _A_FEW else _FEWEST_WORDS
    if is_capped and one.rule is ifevalg.letter_counting:
        return 1 if given["N"] <= _A_FEW * _LETTERS_IN_A_WORD else _FEWEST_WORDS
    return 2 if one.rule in (ifeval.two_responses, rlvr.two_responses) else _FEWEST_WORDS


def _is_enough(distinct: set[str], fewest: int) -> bool:
    """`1 2 3` and `a b c` are not three words, but `It is 42` is."""
    spelt = filter(_is_spelt, distinct)
    return len(distinct) >= fewest and all(next(spelt, None) for _ in range(min(fewest - 1, 2)))


def _is_spelt(word: str) -> bool:
    return not word.isnumeric() and (len(word) > 1 or not word.isascii())


def _joined(words: list[str]) -> str:
    """Each word has its own two spaces, so that a phrase can be found, and cut out, as a string."""
    return f" {'  '.join(words)} "


def _without(text: str, phrases: Sequence[str]) -> str:
    for phrase in sorted(filter(str.strip, phrases), key=len, reverse=True):
        text = text.replace(phrase, "")
    return text


def _dictated(instructions: Sequence[Instruction]) -> list[str]:
    """The keywords and phrases that the instructions spell out."""
    values = [value for one in instructions for name, value in one.arguments.items() if name not in _SETTINGS]
    phrases = [item for value in values for item in (value if isinstance(value, tuple) else (value,))]
    return [_joined(words_of(phrase)) for phrase in phrases if isinstance(phrase, str)]


def _is_refusal(own: str, asked: Sequence[str]) -> bool:
    """Not if it goes on to answer, or if the prompt has those words, as a sentence to rewrite may."""
    words = own.split(maxsplit=_MOST_WORDS_OF_A_REFUSAL)
    found = len(words) <= _MOST_WORDS_OF_A_REFUSAL and _REFUSAL.search(text := " ".join(words))
    if not found or _GOES_ON.search(text, found.end()):
        return False
    return not any(_joined(found[0].split()) in prompt for prompt in asked)
