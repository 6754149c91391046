"""Split text into sentences, and find the one candidate that a sentence asserts."""

import itertools
from collections.abc import Sequence

import regex

from .text import BOLD, END_TOKEN, FORMULA, MAX_STATEMENT_CHARS, Candidate, Reader, plain
from .words import CLOSING_VERBS, OR_WORDS, roles_in, words_with_role

_SENTENCE = regex.compile(
    rf"""(?P<label>\**[A-J](?=\.\ \S)\.)?                               # an option's label
        (?: (?<![?？])[^$\\"*A-Z!<.．\n。！।✅?？]+(?!\.)                   # plain text, taken in one step for speed
          | {FORMULA} | (?<!\S)"[^"\n]{{1,100}}(?<!\.)" | \*\*[A-J]\.(?=\ )
          | \b(?:(?:[A-Za-z]\.){{2,}}|(?:Dr|Mrs?|St|Mt|Jr)\.)          # an abbreviation
          | (?<=\b(?:(?!Option|Choice)[A-Z][a-z]+|[A-Z]\.)\ )          # an initial
            [A-Z]\.(?=\ (?!(?:The|This|That|It|I|Or|But|Wait)\b)[A-Z])
          | (?<=[0-9)a-z])!(?!\ [A-Z])                                 # a factorial
          | (?!{END_TOKEN}|\.["”]?(?:\s|$|\*)|．(?!\d)|[!\n。！।✅]|(?<=[?？])[\s\S]). )*+""",
    regex.VERBOSE,
)
"""Matches the rest of a sentence. It does not stop inside a formula or a quotation, or at `Dr.`, `B. Paris` or `5!`."""
_BETWEEN_SENTENCES = regex.compile(rf"""(?:[\s.．!。！।✅]|(?<=\.)(?:["”]|\*\*)|{END_TOKEN})*+""")
_CONCLUDES = "|".join(words_with_role("conclude"))
_MAIN_CLAUSE = regex.compile(
    rf"(?ri)(?<=[,;，]) ?(?:and )?(?:{_CONCLUDES})(?![a-z])"
    r"|^(?:although|though|while|after|since|because|[a-z]{3,}ing) [^,]+, "
)
"""Matches backwards what comes just before a main clause: `, so`, or an opening such as `Since x is odd, `."""
_ASIDE = regex.compile(
    rf"(?i)[,;，]? ?\b(?:{'|'.join(words_with_role('explain'))}|rather than|who|as|where)\b"
    r"(?<!(?<!, )(?:who|as|where))(?![^,]*, (?:is|was) )"
    r"|(?:,| —) not |，(?:因为|即)| \((?=[a-z]{2,} )"
)
"""Matches the start of a reason or a remark after the main clause: ` because`, `, who`, `, not `, ` (see `."""
_CLOSING_VERBS = tuple(CLOSING_VERBS)
_NEW_THOUGHT = frozenset({"or", "doubt", "suppose", "hearsay", "contrast", "turn", "retract"})
"""With a word of one of these roles after it, `B.` is a whole sentence and not the label of what follows."""
UNSURE = frozenset({"deny", "doubt", "suppose", "hearsay"})
"""With a word of one of these roles, a sentence asserts nothing."""


def sentence_at(text: str, at: int) -> tuple[str, int]:
    """Return the sentence that runs from `at`, and its end. The text is empty if it is too long to be a statement."""
    sentence = _SENTENCE.match(text, at, at + MAX_STATEMENT_CHARS)
    assert sentence
    if sentence.end() == at + MAX_STATEMENT_CHARS < len(text):
        return "", sentence.end()
    stated = sentence[0].rstrip()
    if sentence["label"] and roles_in(stated[2:]) & _NEW_THOUGHT:
        return sentence["label"][:-1], sentence.end("label") - 1
    if stated.endswith(_CLOSING_VERBS):
        stated = stated.removesuffix(max(filter(stated.endswith, _CLOSING_VERBS), key=len))
    return stated, sentence.end()


def sentences_in(text: str) -> list[Candidate]:
    """Return the sentences that have a letter or a digit, each with its place."""
    found, at = [], 0
    while (at := _BETWEEN_SENTENCES.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        sentence, end = sentence_at(text, at)
        if any(map(str.isalnum, sentence)):
            found.append(Candidate(sentence, at, end))
        at = max(end, at + 1)
    return found


def asserted(sentence: str, reader: Reader, *, in_bold: bool = False) -> str | None:
    """Return the one candidate that a sentence asserts, or `None` if it has several, or asks, denies or doubts.

    A candidate in bold is preferred, and with `in_bold` no other counts. A reason before or after the main clause is
    skipped.
    """
    if in_bold and "**" not in sentence:
        return None
    if sentence.rstrip('*"”) ').endswith(("?", "？")) and "?" not in reader.asked()[:-2]:
        return None
    conclusion = _MAIN_CLAUSE.search(sentence)
    clause = sentence[conclusion.end() :] if conclusion else sentence
    aside = _ASIDE.search(clause, 1)
    for text in dict.fromkeys([clause[: aside.start()] if aside else clause, clause]):
        roles, rest = roles_in(text), clause[len(text) :]
        found = reader.candidates(text)
        if _is_unsure(text, roles, found, reader) or (roles_in(rest) & {"or", "retract"} and reader.candidates(rest)):
            return None
        if reader.takes_phrases and any(_is_beside_an_or(one, text) for one in found):
            return None  # the other guess may be a common word, which is no candidate: `Cobalt or nickel`
        if found:
            bold = [one for one in found if _is_bold(one, text)]
            gaps = (text[one.end : other.start].split() for one, other in itertools.pairwise(found))
            is_offer = any(len(gap) <= 4 and "or" in roles_in(" ".join(gap)) for gap in gaps)
            return _only(bold if bold and not is_offer else () if in_bold else found, reader)
    return None


def _is_unsure(text: str, roles: frozenset[str], found: list[Candidate], reader: Reader) -> bool:
    """Whether a sentence denies, doubts or only supposes its candidates.

    A `not` or an `if` that repeats the question is harmless, unless it is next to a candidate.
    """
    if not (roles := roles & UNSURE):
        return False
    is_near = any(roles_in(" ".join(text[: one.start].split()[-2:])) & UNSURE for one in found)
    is_near = is_near or any(roles_in(text[one.end :]) & {"deny"} for one in found[-1:] if len(text) - one.end < 25)
    return is_near or " would " in text or bool(roles - roles_in(reader.asked()))


def _is_beside_an_or(candidate: Candidate, text: str) -> bool:
    before, after = text[: candidate.start].rstrip("* ").split(), text[candidate.end :].lstrip("*, ").split()
    return not OR_WORDS.isdisjoint(before[-1:] + after[:1])


def _is_bold(candidate: Candidate, text: str) -> bool:
    spans = [found.span() for found in BOLD.finditer(text)] if "**" in text else []
    return any(start < candidate.end and candidate.start < end for start, end in spans)


def _only(candidates: Sequence[Candidate], reader: Reader) -> str | None:
    """Return the one answer that all the candidates give, or `None`.

    Values that the question contains are ignored, as long as another value remains.
    """
    texts = list(dict.fromkeys(plain(one.text) for one in candidates))
    if len(texts) > 1 and not reader.takes_phrases:
        texts = [text for text in texts if not is_given(text, reader)] or texts
    return texts[-1] if texts and all(reader.same(text, texts[-1]) for text in texts[:9]) and len(texts) < 9 else None


def is_given(value: str, reader: Reader) -> bool:
    """Whether the question has this number or formula."""
    value = value.removeprefix("between ")
    first = regex.escape(value.partition(" ")[0].lstrip("$") if value[:1] in "$0123456789" else value)
    return bool(regex.search(rf"(?<![\d.]){first}(?![.,]?\d)", reader.asked()[-MAX_STATEMENT_CHARS:]))


def parallel(sentences: Sequence[Candidate], answer: str, reader: Reader) -> list[str]:
    """Return the other answers given by earlier sentences that are worded like the last: `Answer: 4. Answer: 5.`"""
    frame, rivals = _frame(sentences[-1].text, reader)[0], []
    for sentence in reversed(sentences[:-1]):
        other_frame, texts = _frame(sentence.text, reader)
        if other_frame != frame or not texts or (not frame and "=" in sentence.text):
            break
        rivals += [text for text in texts if not reader.same(text, answer)]
    return rivals[::-1]


def _frame(sentence: str, reader: Reader) -> tuple[str, list[str]]:
    """Return the letters of a sentence without its candidates, and those candidates."""
    found = reader.candidates(sentence)
    edges = [0, *(edge for one in found for edge in one[1:]), len(sentence)]
    rest = "".join(sentence[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return "".join(filter(str.isalpha, rest.lower().replace("also", ""))), [plain(one.text) for one in found]
