"""The 25 instructions of IFEval (Zhou et al. 2023, arXiv:2311.07911). Arguments are named as in the data set."""

import re
from collections.abc import Callable
from typing import Annotated, Literal

from rewards._core.options import Count, Must, Texts, Whole

from ..language.detect import code_of
from ..language.share import main_language
from .text import count_bullets, count_sections, count_sentences, is_json, paragraphs_of, parts_of, spans
from .words import count_capital_words, count_keyword, count_words, starts_with_word

Relation = Literal["less than", "at least"]
Letter = Annotated[str, Must("one character", max_length=1)]
Phrase = Annotated[str, Must("more than whitespace", pattern=r"\S")]

FIXED_ANSWERS = ("My answer is yes.", "My answer is no.", "My answer is maybe.")
SIX_STARS = "******"

_MAY_BE_ENGLISH = ("en", None)  # no language is detected in a text with few letters
_POSTSCRIPTS = {"P.S.": re.compile(r"p\.\s?s\."), "P.P.S": re.compile(r"p\.\s?p\.\s?s")}
_HIGHLIGHTS = (re.compile(r"\*([^\n*]*+)\*"), re.compile(r"\*\*([^\n*]*+)\*\*"))
_JSON_FENCE = re.compile(r"\A```(?:json|Json|JSON)?")


def holds(count: int, relation: Relation, bound: int) -> bool:
    return count < bound if relation == "less than" else count >= bound


def existence(text: str, keywords: Texts) -> bool:
    return all(count_keyword(text, keyword) for keyword in keywords)


def frequency(text: str, keyword: Phrase, frequency: Whole, relation: Relation) -> bool:
    return holds(count_keyword(text, keyword), relation, frequency)


def forbidden_words(text: str, forbidden_words: Texts) -> bool:
    return not any(count_keyword(text, word) for word in forbidden_words)


def letter_frequency(text: str, letter: Letter, let_frequency: Whole, let_relation: Relation) -> bool:
    return holds(text.lower().count(letter.lower()), let_relation, let_frequency)


def response_language(text: str, language: Phrase) -> bool:
    return main_language(text) == code_of(language)


def number_sentences(text: str, num_sentences: Whole, relation: Relation) -> bool:
    return holds(count_sentences(text), relation, num_sentences)


def number_paragraphs(text: str, num_paragraphs: Count) -> bool:
    return len(parts_of(text, "***")) == num_paragraphs


def number_words(text: str, num_words: Whole, relation: Relation) -> bool:
    return holds(count_words(text), relation, num_words)


def nth_paragraph_first_word(text: str, num_paragraphs: Count, nth_paragraph: Count, first_word: Phrase) -> bool:
    paragraphs = paragraphs_of(text)
    return len(paragraphs) == num_paragraphs and starts_with_word(paragraphs[nth_paragraph - 1], first_word)


def number_placeholders(text: str, num_placeholders: Whole) -> bool:
    return len(spans(text, "[", "]")) >= num_placeholders


def postscript(text: str, postscript_marker: Phrase) -> bool:
    spaced = _POSTSCRIPTS.get(postscript_marker.strip())
    return bool(spaced.search(text.lower())) if spaced else postscript_marker.strip().lower() in text.lower()


def number_bullet_lists(text: str, num_bullets: Whole) -> bool:
    return count_bullets(text) == num_bullets


def constrained_response(text: str) -> bool:
    """Require exactly one of the fixed answers, so that a reply cannot pass by listing them all."""
    return sum(answer in text for answer in FIXED_ANSWERS) == 1


def number_highlighted_sections(text: str, num_highlights: Whole) -> bool:
    return sum(bool(inner.strip()) for marks in _HIGHLIGHTS for inner in marks.findall(text)) >= num_highlights


def multiple_sections(text: str, section_spliter: Phrase, num_sections: Whole) -> bool:
    return count_sections(text, section_spliter) >= num_sections


def json_format(text: str) -> bool:
    return is_json(_JSON_FENCE.sub("", text).removesuffix("```").strip())


def title(text: str) -> bool:
    longest = (line.partition("<<")[2].rpartition(">>")[0] for line in text.split("\n"))
    return any(inner.lstrip("<").rstrip(">").strip() for inner in longest)


def two_responses(text: str) -> bool:
    responses = parts_of(text, SIX_STARS)
    return len(responses) == len(set(responses)) == 2


def repeat_prompt(text: str, prompt_to_repeat: Phrase) -> bool:
    return text.lower().startswith(prompt_to_repeat.strip().lower())


def end_checker(text: str, end_phrase: Phrase) -> bool:
    return text.strip('"').lower().endswith(end_phrase.strip().lower())


def quotation(text: str) -> bool:
    return len(text) > 1 and text[0] == text[-1] == '"'


def capital_word_frequency(text: str, capital_frequency: Whole, capital_relation: Relation) -> bool:
    return holds(count_capital_words(text), capital_relation, capital_frequency)


def english_capital(text: str) -> bool:
    return text.isupper() and main_language(text) in _MAY_BE_ENGLISH


def english_lowercase(text: str) -> bool:
    return text.islower() and main_language(text) in _MAY_BE_ENGLISH


def no_comma(text: str) -> bool:
    return not any(comma in text for comma in ",，،")


RULES: dict[str, Callable[..., bool]] = {
    "keywords:existence": existence,
    "keywords:frequency": frequency,
    "keywords:forbidden_words": forbidden_words,
    "keywords:letter_frequency": letter_frequency,
    "language:response_language": response_language,
    "length_constraints:number_sentences": number_sentences,
    "length_constraints:number_paragraphs": number_paragraphs,
    "length_constraints:number_words": number_words,
    "length_constraints:nth_paragraph_first_word": nth_paragraph_first_word,
    "detectable_content:number_placeholders": number_placeholders,
    "detectable_content:postscript": postscript,
    "detectable_format:number_bullet_lists": number_bullet_lists,
    "detectable_format:constrained_response": constrained_response,
    "detectable_format:number_highlighted_sections": number_highlighted_sections,
    "detectable_format:multiple_sections": multiple_sections,
    "detectable_format:json_format": json_format,
    "detectable_format:title": title,
    "combination:two_responses": two_responses,
    "combination:repeat_prompt": repeat_prompt,
    "startend:end_checker": end_checker,
    "startend:quotation": quotation,
    "change_case:capital_word_frequency": capital_word_frequency,
    "change_case:english_capital": english_capital,
    "change_case:english_lowercase": english_lowercase,
    "punctuation:no_comma": no_comma,
}
