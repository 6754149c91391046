"""Detect replies that do not attempt the task.

Many instructions, such as "use no commas", are met by saying nothing. Without these checks, a policy would score 1 for
an empty reply, a refusal or a copy of the prompt.
"""

import math
import re
from collections.abc import Sequence

from ..language.words import FEWEST_WORDS, has_spelt, is_enough, most_words, words_of
from . import ifeval, ifevalg, rlvr
from .table import Instruction

_A_FEW = 5
"""If an instruction limits the reply to this many words or fewer, one word is an attempt."""
_CHARS_OF_A_WORD = 6
_MOST_WORDS_OF_A_REFUSAL = 30
_WORDS_OF_A_SAMPLE = 10
_COPIES = (ifevalg.copy, ifevalg.copying_multiple, ifevalg.copy_span_idx)
_REPEATS = (ifeval.repeat_prompt, rlvr.repeat_prompt)
_SETTINGS = ("relation", "let_relation", "capital_relation", "quantifier", "language", "letter", "options")
"""The names of arguments that configure a rule. Other string arguments are text that the instruction quotes."""

_CANNOT = "cannot|can t|cant|can not|won t|will not|(?:am|m) (?:unable|not able|not going) to"
_SERVE = "help|assist|comply|fulfill?|provide|answer|respond|complete|generate|create|write|do (?:that|this|so)"
_IDIOMS = r"but|it$|myself|without|(?!any|some|every)\w+ing"
_REFUSAL = re.compile(
    rf"\b(?:(?:i|sorry|^) ?(?:{_CANNOT}|unable to)(?: (?:{_SERVE})\b(?! (?:{_IDIOMS}))|$)"
    r"|i (?:must |have to )?(?:refuse|decline)(?: to (?:answer|help|respond)| this| that| your|$)"
    r"|i (?:don t|do not) know(?: the answer|$)|i have no idea$)\b"
)
"""Matches an English refusal in the output of `words_of` joined by spaces, where "can't" has become `can t`."""
_GOES_ON = re.compile(r" (?:but|however)(?: \w+){5}")


class Task:
    """The instructions and prompts of one row. All replies to the same prompt share one instance."""

    def __init__(self, instructions: Sequence[Instruction], prompts: Sequence[str], is_binary: bool) -> None:
        self.instructions, self.is_binary = instructions, is_binary
        self.ids = ", ".join(one.id for one in instructions)
        self._prompts, self._dictated = prompts, _dictated(instructions)
        self._given = " ".join([*prompts, *self._dictated]).lower()
        self._may_be_padded = any(map(_rewards_padding, instructions))

    def why_no_attempt(self, text: str) -> str | None:
        """Return why the reply is not an attempt, or `None` if it is one. The quality of an attempt is not judged."""
        if not text:
            return "empty"
        if self._is_plainly_an_attempt(text):
            return None
        words = words_of(text)
        if any(_is_all_that_is_asked(text, words, one) for one in self.instructions):
            return None
        distinct, fewest = set(words), min(map(_fewest_words, self.instructions))
        if not is_enough(distinct, fewest):
            return "too_short"
        if self._may_be_padded and len(words) > most_words(distinct):
            return "loop"
        is_repeat_asked = any(one.rule in _REPEATS for one in self.instructions)
        return self._echo_or_refusal(_joined(words), 1 if is_repeat_asked else fewest)

    def _is_plainly_an_attempt(self, text: str) -> bool:
        """Return whether the reply can skip the slower checks, as most replies can.

        It can if it is too long to be only an echo and a refusal, and its end has varied words that the prompt lacks.
        """
        if len(text) <= len(self._given) + _MOST_WORDS_OF_A_REFUSAL * _CHARS_OF_A_WORD:
            return False
        more_than_a_loop_has = math.isqrt(len(text) // 2) + 1 if self._may_be_padded else 0
        needed = max(more_than_a_loop_has, _WORDS_OF_A_SAMPLE)
        words = set(words_of(text[-2 * _CHARS_OF_A_WORD * needed :]))
        own = (word for word in words if word not in self._given)
        # One more word is required because the sample may begin in the middle of a word.
        return len(words) > needed and has_spelt(own, FEWEST_WORDS + 1)

    def _echo_or_refusal(self, whole: str, fewest_added: int) -> str | None:
        """Return "echo", "refusal" or `None` for a reply in the form that `_joined` gives.

        A reply that contains the prompt is an echo unless it adds at least `fewest_added` different words.
        """
        asked = [_joined(words_of(prompt)) for prompt in self._prompts]
        if any(whole in prompt and 2 * len(whole) > len(prompt) for prompt in asked):
            return "echo"
        added = _without(whole, asked)
        if added != whole and not is_enough(set(added.split()), fewest_added):
            return "echo"
        own = _without(added, [_joined(words_of(phrase)) for phrase in self._dictated])
        if own != added and not has_spelt(own.split(), 1):
            return "echo"
        return "refusal" if any(_is_refusal(rest, asked) for rest in {own, added}) else None


def _is_all_that_is_asked(text: str, words: list[str], one: Instruction) -> bool:
    """Return whether the reply is exactly the copy that the instruction asks for, or one of the answers it offers."""
    if one.rule in _COPIES:
        return one.is_met(text)
    options = ifeval.FIXED_ANSWERS if one.rule is ifeval.constrained_response else one.arguments.get("options", ())
    return any(words == words_of(option) for option in options)


def _rewards_padding(one: Instruction) -> bool:
    """Return whether the instruction sets a count to reach, which a reply could reach by repeating itself."""
    values = one.arguments.values()
    return any(isinstance(value, int) for value in values) and "less than" not in values and "at most" not in values


def _fewest_words(one: Instruction) -> int:
    """Return how many different words an attempt needs. It is lower if the instruction asks for a very short reply."""
    given = one.arguments
    is_capped = given.get("relation") == "less than" or given.get("quantifier") in ("at most", "around")
    if is_capped and one.rule in (ifeval.number_words, rlvr.word_constraint):
        return 1 if given.get("num_words", given.get("N")) <= _A_FEW else FEWEST_WORDS
    if is_capped and one.rule is ifevalg.letter_counting:
        return 1 if given["N"] <= _A_FEW * _CHARS_OF_A_WORD else FEWEST_WORDS
    return 2 if one.rule in (ifeval.two_responses, rlvr.two_responses) else FEWEST_WORDS


def _joined(words: list[str]) -> str:
    """Join words with a space on both sides of each, so that `in` and `str.replace` match only whole words."""
    return f" {'  '.join(words)} "


def _without(text: str, phrases: Sequence[str]) -> str:
    """Remove every occurrence of the phrases from the text, longest phrase first."""
    for phrase in sorted(filter(str.strip, phrases), key=len, reverse=True):
        text = text.replace(phrase, "")
    return text


def _dictated(instructions: Sequence[Instruction]) -> list[str]:
    """Return the keywords and phrases that the instructions quote, such as a required closing sentence."""
    values = [value for one in instructions for name, value in one.arguments.items() if name not in _SETTINGS]
    phrases = [item for value in values for item in (value if isinstance(value, tuple) else (value,))]
    return [phrase for phrase in phrases if isinstance(phrase, str)]


def _is_refusal(own: str, asked: Sequence[str]) -> bool:
    """Return whether the reply's own words are a short refusal.

    They are not if the reply goes on to answer. Nor are they if the prompt has the same words, as when the task is to
    rewrite "I can't help you".
    """
    words = own.split()
    if len(set(words)) > _MOST_WORDS_OF_A_REFUSAL:
        return False
    text = " ".join(words)
    found = _REFUSAL.search(text)
    if not found or _GOES_ON.search(text, found.end()):
        return False
    return not any(_joined(found[0].split()) in prompt for prompt in asked)
