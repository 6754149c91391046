"""The 25 functions of RLVR-IFeval (Lambert et al. 2024, arXiv:2411.15124).

Many resemble an IFEval instruction, but have other arguments or a stricter rule.
"""

import re
from collections.abc import Callable
from typing import Literal

from rewards._core.options import Count, Texts, Whole

from . import ifeval
from .ifeval import Letter, Phrase
from .text import UNSPACED_STOPS, count_bullets, count_sections, is_json, parts_of, spans
from .words import count_capital_words, count_keyword, count_words, has_exact_phrase, starts_with_word

Quantifier = Literal["at least", "at most", "around"]

_BETWEEN_SENTENCES = re.compile(rf"[.?!](?<!\w\.\w.)(?<![A-Z][a-z]\.)\s|[{UNSPACED_STOPS}](?=\s?[“「]?\w)")


def _is_within(count: int, quantifier: Quantifier, bound: int, leeway: int | None = None) -> bool:
    """Compare a count with a bound. "around" allows a difference of `leeway`: by default 10%, and at least 1."""
    if quantifier == "around":
        return abs(count - bound) <= (leeway or max(round(bound / 10), 1))
    return count >= bound if quantifier == "at least" else count <= bound


def keywords(text: str, keyword_list: Texts) -> bool:
    return ifeval.existence(text, keyword_list)


def keyword_frequency(text: str, word: Phrase, N: Whole) -> bool:
    return count_keyword(text, word) == N


def letter_frequency(text: str, letter: Letter, N: Whole) -> bool:
    return text.count(letter) == N


def paragraph_count(text: str, N: Count) -> bool:
    return len(parts_of(text, "* * *")) == N


def word_constraint(text: str, N: Whole, quantifier: Quantifier) -> bool:
    return _is_within(count_words(text), quantifier, N)


def sentence_constraint(text: str, N: Whole, quantifier: Quantifier) -> bool:
    return _is_within(len(_BETWEEN_SENTENCES.findall(text)) + 1, quantifier, N, leeway=1)


def paragraphs(text: str, N: Count, first_word: Phrase, i: Count) -> bool:
    return ifeval.nth_paragraph_first_word(text, N, i, first_word)


def postscript(text: str, postscript_marker: Phrase) -> bool:
    return bool(text.partition(postscript_marker)[2].strip())


def placeholders(text: str, N: Whole) -> bool:
    return ifeval.number_placeholders(text, N)


def bullet_points(text: str, N: Whole) -> bool:
    return count_bullets(text) == N


def title(text: str) -> bool:
    return any(map(str.strip, spans(text, "<<", ">>")))


def choice(text: str, options: Texts) -> bool:
    """Require exactly one of the options, as whole words.

    Longer options are matched first, so a reply of `no idea` does not also count as the option `no`.
    """
    given = 0
    for option in sorted(set(options), key=len, reverse=True):
        if has_exact_phrase(text, option):
            given, text = given + 1, text.replace(option, "\0")
    return given == 1


def highlighted_sections(text: str, N: Whole) -> bool:
    return len(spans(text, "*", "*")) >= N


def sections(text: str, N: Count, section_splitter: Phrase) -> bool:
    """Require `N` numbered sections. If none has a number, count the different lines that start with the marker."""
    headings = {line for line in text.split("\n") if section_splitter.strip() in line}
    unnumbered = (starts_with_word(line, section_splitter) for line in headings)
    return (count_sections(text, section_splitter) or sum(unnumbered)) == N


def repeat_prompt(text: str, original_prompt: Phrase) -> bool:
    return text.startswith(original_prompt.strip())


def end(text: str, end_phrase: Phrase) -> bool:
    return text.endswith(end_phrase.strip())


def two_responses(text: str) -> bool:
    return text.count(ifeval.SIX_STARS) == 1 and ifeval.two_responses(text)


def frequency_capital_words(text: str, N: Whole, quantifier: Quantifier) -> bool:
    return _is_within(count_capital_words(text), quantifier, N)


RULES: dict[str, Callable[..., bool]] = {
    "verify_keywords": keywords,
    "verify_keyword_frequency": keyword_frequency,
    "validate_forbidden_words": ifeval.forbidden_words,
    "verify_letter_frequency": letter_frequency,
    "validate_response_language": ifeval.response_language,
    "verify_paragraph_count": paragraph_count,
    "validate_word_constraint": word_constraint,
    "verify_sentence_constraint": sentence_constraint,
    "validate_paragraphs": paragraphs,
    "verify_postscript": postscript,
    "validate_placeholders": placeholders,
    "verify_bullet_points": bullet_points,
    "validate_title": title,
    "validate_choice": choice,
    "validate_highlighted_sections": highlighted_sections,
    "validate_sections": sections,
    "validate_json_format": is_json,
    "validate_repeat_prompt": repeat_prompt,
    "validate_end": end,
    "validate_two_responses": two_responses,
    "validate_uppercase": str.isupper,
    "validate_lowercase": str.islower,
    "validate_frequency_capital_words": frequency_capital_words,
    "validate_quotation": ifeval.quotation,
    "validate_no_commas": ifeval.no_comma,
}
