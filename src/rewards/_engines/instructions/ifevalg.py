"""The 29 instructions that IFEvalG adds to IFEval's (Pyatkin et al. 2025, arXiv:2507.02833)."""

import re
from collections.abc import Callable
from itertools import pairwise

from rewards._core.options import Count, Whole

from . import ifeval
from .ifeval import Phrase, Relation, holds
from .text import paragraphs_of, parts_of, sentences_by_rule, spans
from .words import count_keyword, count_words, ends_with_word, split_words, starts_with_word

_ASCII_LETTERS = re.compile("[A-Za-z]+")


def repeat_phrase(text: str, phrase: Phrase, small_n: Count) -> bool:
    """Require `small_n` copies of the phrase, each with exactly one inner word changed."""
    first, *middle, last = phrase.split()
    copies = [span.split() for span in spans(text, f"{first} ", f" {last}")]
    return len(copies) == small_n and all(
        len(copy) == len(middle) and sum(map(str.__ne__, copy, middle)) == 1 for copy in copies
    )


def copy(text: str, prompt_to_repeat: Phrase) -> bool:
    return text.strip().lower() == prompt_to_repeat.strip().lower()


def copying_multiple(text: str, prompt_to_repeat: Phrase, N: Count) -> bool:
    pieces = text.split(ifeval.SIX_STARS)
    return len(pieces) == N and all(copy(piece, prompt_to_repeat) for piece in pieces)


def copy_span_idx(text: str, prompt_to_repeat: Phrase, n_start: Whole, n_end: Whole) -> bool:
    """Accept the span with or without the character at `n_end`. The prompt includes it, and the reference does not."""
    return any(copy(text, prompt_to_repeat[n_start:end]) for end in (n_end, n_end + 1))


def sentence_hyphens(text: str) -> bool:
    """Require sentences to be joined by hyphens, with no spaces around them."""
    return all(map(str.__eq__, text.split("-"), sentences_by_rule(text.replace("-", " "))))


def no_adjacent_consecutive(text: str) -> bool:
    """Reject neighbouring words that start with consecutive letters, as in `cold drinks`."""
    initials = (ord(word[0]) for word in split_words(text.lower()))
    return all(after != before + 1 for before, after in pairwise(initials))


def square_brackets(text: str) -> bool:
    return all(word[0] == "[" and word[-1] == "]" for word in text.split())


def word_once(text: str, keyword: Phrase) -> bool:
    return count_keyword(text, keyword) == 1


def word_count_different_numbers(text: str, keyword: Phrase, frequency: Whole, relation: Relation) -> bool:
    """Accept exactly `frequency` uses under either relation, because the prompt states the number but no relation."""
    count = count_keyword(text, keyword)
    return count == frequency or holds(count, relation, frequency)


def exclude_word_harder(text: str, keyword: Phrase) -> bool:
    return not count_keyword(text, keyword)


def paragraphs(text: str) -> bool:
    return ifeval.number_paragraphs(text, 2)


def paragraphs2(text: str) -> bool:
    return len(paragraphs_of(text)) == 2


def first_word_answer(text: str, first_word: Phrase) -> bool:
    return starts_with_word(text, first_word)


def first_word_sent(text: str, first_word: Phrase) -> bool:
    sentences = sentences_by_rule(text)
    return bool(sentences) and all(starts_with_word(sentence, first_word) for sentence in sentences)


def last_word_answer(text: str, last_word: Phrase) -> bool:
    return ends_with_word(text, last_word)


def last_word_sent(text: str, last_word: Phrase) -> bool:
    sentences = sentences_by_rule(text)
    return bool(sentences) and all(ends_with_word(sentence, last_word) for sentence in sentences)


def bigram_wrapping(text: str) -> bool:
    """Require each pair of words to be wrapped as `<<two words>>`. An odd last word is not checked."""
    words = text.split()
    pairs = zip(words[::2], words[1::2], strict=False)
    return len(words) > 1 and all(first.startswith("<<") and second.endswith(">>") for first, second in pairs)


def punctuation_dot(text: str) -> bool:
    return "." not in text


def punctuation_exclamation(text: str) -> bool:
    return "!" not in text


def lowercase_counting(text: str, N: Whole) -> bool:
    return sum(map(str.islower, split_words(text))) <= N


def letter_counting(text: str, N: Whole, relation: Relation) -> bool:
    return holds(sum(map(len, _ASCII_LETTERS.findall(text))), relation, N)


def counting_composition(text: str, n_sent: Count, n_words: Count) -> bool:
    """Require three paragraphs of `n_sent` sentences, each of `n_words` words.

    Either divider is accepted, because the prompt asks for `* * *` and the reference expects `***`.
    """
    parts = [sentences_by_rule(part) for part in parts_of(text.replace("* * *", "***"), "***")]
    if [len(part) for part in parts] != [n_sent] * 3:
        return False
    return all(count_words(sentence) == n_words for part in parts for sentence in part)


def count_unique(text: str) -> bool:
    words = split_words(text.lower())
    return len(words) == len(set(words))


def count_increment_word(text: str, keyword1: Phrase, keyword2: Phrase) -> bool:
    return count_keyword(text, keyword1) == 1 and count_keyword(text, keyword2) == 2


def palindrome(text: str) -> bool:
    """A single letter or a number does not count as a palindrome."""
    return any(len(word) > 2 and word.isalpha() and word == word[::-1] for word in split_words(text.lower()))


def keyword_specific_position(text: str, keyword: Phrase, n: Count, m: Count) -> bool:
    """Require word `m` of sentence `n` to be the keyword. Both are counted from 1."""
    sentences = sentences_by_rule(text)
    words = split_words(sentences[n - 1].lower()) if n <= len(sentences) else []
    return m <= len(words) and words[m - 1] == keyword.strip().lower()


def start_end(text: str) -> bool:
    """Require the first and last words to be the same. Only the marks that close emphasis may follow the last."""
    words = split_words(text.lower())
    return len(words) > 1 and words[0] == words[-1] and text.lower().rstrip("*_").endswith(words[-1])


RULES: dict[str, Callable[..., bool]] = {
    "copy:repeat_phrase": repeat_phrase,
    "copy:copy": copy,
    "copy:copying_simple": copy,
    "copy:copying_multiple": copying_multiple,
    "new:copy_span_idx": copy_span_idx,
    "detectable_format:sentence_hyphens": sentence_hyphens,
    "keywords:no_adjacent_consecutive": no_adjacent_consecutive,
    "detectable_format:square_brackets": square_brackets,
    "keywords:word_once": word_once,
    "keywords:word_count_different_numbers": word_count_different_numbers,
    "keywords:exclude_word_harder": exclude_word_harder,
    "paragraphs:paragraphs": paragraphs,
    "paragraphs:paragraphs2": paragraphs2,
    "first_word:first_word_sent": first_word_sent,
    "first_word:first_word_answer": first_word_answer,
    "last_word:last_word_sent": last_word_sent,
    "last_word:last_word_answer": last_word_answer,
    "detectable_format:bigram_wrapping": bigram_wrapping,
    "punctuation:punctuation_dot": punctuation_dot,
    "punctuation:punctuation_exclamation": punctuation_exclamation,
    "count:lowercase_counting": lowercase_counting,
    "letters:letter_counting": letter_counting,
    "letters:letter_counting2": ifeval.letter_frequency,
    "count:counting_composition": counting_composition,
    "count:count_unique": count_unique,
    "count:count_increment_word": count_increment_word,
    "keywords:palindrome": palindrome,
    "keywords:keyword_specific_position": keyword_specific_position,
    "keywords:start_end": start_end,
}
