"""The 25 functions of RLVR-IFeval (Lambert et al. 2024, arXiv:2411.15124). Most differ from IFEval's of like name."""

import re
from collections.abc import Callable

from .._core.options import Count, Texts, Whole
from . import ifeval
from .arguments import Letter, Phrase, Quantifier, is_within
from .text import WORD, has_word, hits, is_json, spans

_BETWEEN_SENTENCES = re.compile(r"[.?!](?<!\w\.\w.)(?<![A-Z][a-z]\.)\s")
_CAPITAL_WORD = re.compile(r"\b[A-Z]++\b")


def keywords(text: str, keyword_list: Texts) -> bool:
    return ifeval.existence(text, keyword_list)


def keyword_frequency(text: str, word: Phrase, N: Whole) -> bool:
    return WORD.findall(text.lower()).count(word.lower()) == N


def forbidden_words(text: str, forbidden_words: Texts) -> bool:
    return not any(hits(text, word) for word in forbidden_words)


def letter_frequency(text: str, letter: Letter, N: Whole) -> bool:
    return text.count(letter) == N


def paragraph_count(text: str, N: Count) -> bool:
    pieces = text.split("* * *")
    return len(pieces) == N and all(map(str.strip, pieces))


def word_constraint(text: str, N: Whole, quantifier: Quantifier) -> bool:
    return is_within(len(text.split()), quantifier, N, _a_tenth(N))


def _a_tenth(count: int) -> int:
    return max(round(count / 10), 1)


def sentence_constraint(text: str, N: Whole, quantifier: Quantifier) -> bool:
    return is_within(len(_BETWEEN_SENTENCES.findall(text)) + 1, quantifier, N, 1)


def paragraphs(text: str, N: Count, first_word: Phrase, i: Count) -> bool:
    pieces = text.split("\n\n")
    return len(pieces) == N and pieces[i - 1].lstrip().startswith(first_word)


def postscript(text: str, postscript_marker: Phrase) -> bool:
    return bool(text.partition(postscript_marker)[2].strip())


def placeholders(text: str, N: Whole) -> bool:
    return ifeval.number_placeholders(text, N)


def bullet_points(text: str, N: Whole) -> bool:
    return sum(line.lstrip().startswith(("*", "-")) for line in text.split("\n")) == N


def title(text: str) -> bool:
    return any(map(str.strip, spans(text, "<<", ">>")))


def choice(text: str, options: Texts) -> bool:
    """One option, as whole words. Giving several is giving none, but `no` inside `no idea` is not given."""
    given = 0
    for option in sorted(set(options), key=len, reverse=True):
        if has_word(text, option):
            given, text = given + 1, text.replace(option, "\0")
    return given == 1


def highlighted_sections(text: str, N: Whole) -> bool:
    return len(spans(text, "*", "*")) >= N


def sections(text: str, N: Count, section_splitter: Phrase) -> bool:
    return text.count(section_splitter) + (not text.startswith(section_splitter)) == N


def repeat_prompt(text: str, original_prompt: Phrase) -> bool:
    return text.startswith(original_prompt.strip())


def end(text: str, end_phrase: Phrase) -> bool:
    return text.endswith(end_phrase.strip())


def two_responses(text: str) -> bool:
    return text.count(ifeval.SIX_STARS) == 1 and ifeval.two_responses(text)


def uppercase(text: str) -> bool:
    return text.isupper()


def lowercase(text: str) -> bool:
    return text.islower()


def frequency_capital_words(text: str, N: Whole, quantifier: Quantifier) -> bool:
    return is_within(len(_CAPITAL_WORD.findall(text)), quantifier, N, _a_tenth(N))


RULES: dict[str, Callable[..., bool]] = {
    "verify_keywords": keywords,
    "verify_keyword_frequency": keyword_frequency,
    "validate_forbidden_words": forbidden_words,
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
    "validate_uppercase": uppercase,
    "validate_lowercase": lowercase,
    "validate_frequency_capital_words": frequency_capital_words,
    "validate_quotation": ifeval.quotation,
    "validate_no_commas": ifeval.no_comma,
}
