"""Find the candidates for a short answer in words. They are the runs of words that the question does not contain."""

import functools
from collections.abc import Callable

import regex

from .text import MAX_STATEMENT_CHARS, Candidate, Reader
from .words import ANSWER, FUNCTION_WORDS, roles_in

_WORD = regex.compile(
    r"[-−$£€]?(?:\p{Han}|[\p{L}\p{N}\p{M}]++(?:(?:[-'’.&/:]|(?<=\d),)(?!s\b)[\p{L}\p{N}]++)*+[%+#]*+)"
)
"""Matches one word or number with its inner punctuation (`O'Neill`, `$1,200`, `C++`), or one Chinese character."""
_QUOTED = regex.compile(r'["“]([^"“”]{1,100}?)[.,]?(?:["”]|$)')
_PREDICATE = regex.compile(r'(?P<quote>["“]?)(?P<words>(?!\w+ed )(?:[^\s*,("”]+ ?){1,4}?)\.?["”]?')
"""Matches up to four words after `is`, perhaps in quotes. They must not start with a participle such as `located`."""
_NOT_FIRST = FUNCTION_WORDS - {"a", "an", "the"}
_LAST_COPULA = regex.compile(r"(?r)(?: is| was| are| were|(?<=[Ii]t)'s) ")
_ASKS_FOR_A_NUMBER = regex.compile(r"(?i)^when\b|\b(?:how (?:many|much|old|long|far)|wh(?:at|ich) (?:year|date|age))\b")
"""Matches a question whose answer has digits: `When ...`, `how many`, `which year`."""
_MAX_NAME_WORDS = 6
_STEM = 5


def phrase_reader(asked: Callable[[], str], same: Callable[[str, str], bool]) -> Reader:
    """Return a `Reader` for answers in words. `asked` returns the question, and `same` compares two answers."""
    return Reader(_is_name, lambda text: _candidates(text, asked()), same, asked, takes_phrases=True)


def echoes(sentence: str, question: str) -> int:
    """Count the question's words that a sentence repeats."""
    return len(_stems(question) & {_stem(word) for word in _WORD.findall(sentence) if not _is_idle(word)})


def is_brief(sentence: str) -> bool:
    """Whether a sentence has at most two content words, as in `That would be the cheetah`."""
    return sum(not _is_idle(word) and word != "would" for word in _WORD.findall(sentence)) <= 2


def _candidates(text: str, question: str) -> list[Candidate]:
    """Return a title in quotes, the `Y` of `The X is Y`, or the new names of the kind that the question asks for."""
    asked = _stems(question)
    quoted = [Candidate(one[1], *one.span(1)) for one in _QUOTED.finditer(text) if _runs(one[1], asked)]
    found = runs = _runs(text, asked)
    if question:
        wants_number = bool(_ASKS_FOR_A_NUMBER.search(question))
        found = [run for run in runs if any(map(str.isdigit, run.text)) == wants_number]
        found = found or ([] if question.lower().startswith(("who", "where")) else runs)
    verb = _LAST_COPULA.search(text)
    if verb and not (runs and runs[0].start < 5 and question):  # the subject is not the answer
        rest = _PREDICATE.fullmatch(text, verb.end())
        if rest and text.startswith(("The", "It")) and _is_whole(rest["words"], rest["quote"], question):
            return [Candidate(rest["words"], *rest.span("words"))]
        found = [run for run in found if run.start >= verb.end()] or found
    return quoted if quoted and all(any(one.start <= run.start < one.end for one in quoted) for run in found) else found


def _is_whole(predicate: str, quote: str, question: str) -> bool:
    """Whether all the words after `is` belong to the answer."""
    if quote or len(predicate) == 1:
        return True
    words = predicate.split()
    is_plain = not roles_in(predicate) and not any(map(_is_idle, words[1:])) and words[0] not in _NOT_FIRST
    return is_plain and _stem(words[-1]) not in _stems(question) and _stem(words[0]) not in _stems(question)


def _is_name(text: str) -> bool:
    """Whether a text is one word, or a name or a date in which only function words are in lower case."""
    words = _WORD.findall(text, 0, MAX_STATEMENT_CHARS)
    if not 0 < len(words) <= _MAX_NAME_WORDS or text.endswith((":", "!", "?")) or roles_in(text) or ", in " in text:
        return False
    is_sentence = text.startswith(("It is", "It was", "It's")) and " a " not in text  # `Life is Beautiful` is a title
    return len(words) == 1 or (not is_sentence and all(not word.islower() or word in FUNCTION_WORDS for word in words))


@functools.lru_cache(64)
def _stems(question: str) -> frozenset[str]:
    return frozenset(map(_stem, _WORD.findall(question[-MAX_STATEMENT_CHARS:])))


def _stem(word: str) -> str:
    """Return a rough stem, so that `invented` and `invents` compare equal."""
    return (
        word.lower().removesuffix("ed").removesuffix("s").removesuffix("e")[:_STEM] if word.isalpha() else word.lower()
    )


def _runs(text: str, asked: frozenset[str]) -> list[Candidate]:
    """Return the runs of names and numbers whose stems are not in `asked`, or else the runs of other new words."""
    words = list(_WORD.finditer(text))
    is_new = [not _is_idle(word[0]) and _stem(word[0]) not in asked for word in words]
    is_name = [not word[0].islower() and not _is_idle(word[0]) for word in words]
    wanted = [new and name for new, name in zip(is_new, is_name, strict=True)]
    if len(words) > 1 and words[0][0].istitle() and not is_name[1] and not _is_idle(words[1][0]) and is_new[1]:
        # Any word has a capital at the start of a sentence, so the capital alone does not make it a name.
        wanted[0] &= words[1][0].endswith("ed") and not any(wanted[1:])
    wanted = wanted if any(wanted) else is_new
    runs: list[list[int]] = []
    for at in (at for at, is_wanted in enumerate(wanted) if is_wanted):
        between = [word[0] for word in words[runs[-1][1] + 1 : at]] if runs else ["."]
        is_joined = all(word in ("of", "the", "and", "s", "de", "van", "von") for word in between)
        if is_joined and "**" not in text[words[runs[-1][1]].end() : words[at].start()]:
            runs[-1][1] = at
        else:
            runs.append([at, at])
    found = []
    for first, last in runs:  # a name keeps its words that the question has too, and a number keeps its unit
        while first and is_name[first - 1] and text[words[first - 1].end() : words[first].start()] == " ":
            first -= 1
        while last + 1 < len(words) and text[words[last].end() : words[last + 1].start()] == " ":
            if not (is_name[last + 1] or (words[last][0][-1].isdigit() and not _is_idle(words[last + 1][0]))):
                break
            last += 1
        found.append(Candidate(text[words[first].start() : words[last].end()], words[first].start(), words[last].end()))
    return found


@functools.lru_cache(4096)
def _is_idle(word: str) -> bool:
    """Whether a word is no content word: a function word, `answer`, `I`, or a word of doubt, denial or the like."""
    lower = word.lower()
    return lower in FUNCTION_WORDS or lower in ANSWER or lower == "i" or bool(roles_in(lower) - {"confirm"})
