"""What a word is, and when a text contains a keyword. Every rule about words uses these definitions."""

import functools

import regex

from ..language.words import SPACED_LETTER, UNSPACED_WORD

_JOINER = r"[-'’]|(?<=\d)[.,:](?=\d)|(?<=\b\p{L})\.(?=\p{L}\b)"
"""The marks inside `don't`, `well-known`, `1,000` and `U.S.`"""
# A word has at most four parts, so a reply cannot get under a word limit by replacing its spaces with hyphens.
_WORD = regex.compile(rf"(?V1){SPACED_LETTER}++(?:(?=[-'’.,:])(?:{_JOINER}){SPACED_LETTER}++){{0,3}}|{UNSPACED_WORD}")

_LETTER = rf"[{SPACED_LETTER}--\p{{Hangul}}]"
"""A character that makes a neighbouring keyword part of a longer word. A Korean particle does not: `Python을`."""
_IS_LETTER = regex.compile(rf"(?V1){_LETTER}")
_IS_HANGUL = regex.compile(r"\p{Hangul}")
_KOREAN_PARTICLES = "은는이가을를의에와과도만로으들"
"""The first syllables of the common particles."""
_ATTACHED_PREFIX = "[وف]?(?:[بك]?ال|لل|[بل])?|ו?[בהלמש]?"
"""The articles, conjunctions and prepositions that Arabic and Hebrew write as part of the next word."""

_OTHER_WORDS = frozenset(
    """
    accord-ing beside-s crook-ed doe-s even-ing good-s long-ing morn-ing new-s odd-s past-ed past-ing rang-ed rang-ing
    short-s sing-ed sometime-s stock-ing these-s unit-ed unit-ing wick-ed will-ing
    """.split()
)
"""Common English words that only look inflected, split where the ending would start. No rule of spelling finds them."""

_MARKUP = r"```[a-z]+\n|</?(?:[biup]|em|strong|mark|h[1-6])>|[^\p{L}\p{M}\p{N}]"
_LEADING_MARKUP = regex.compile(rf"(?:{_MARKUP})*+")
_TRAILING_MARKUP = regex.compile(rf"(?r)(?:{_MARKUP})*+")
_LIST_NUMBER = regex.compile(rf"\d{{1,3}}[.)](?!\d)(?:{_MARKUP})*+")


def split_words(text: str) -> list[str]:
    """Return the words as a person counts them. Chinese and Japanese count two characters as a word.

    >>> split_words("**Don't** pay 1,000 - it's well-known. 巴黎很美")
    ["Don't", 'pay', '1,000', "it's", 'well-known', '巴黎', '很美']
    """
    return _WORD.findall(text)


def count_words(text: str) -> int:
    """Return `len(split_words(text))`. Most words are plain ASCII letters, and are counted without the slow pattern."""
    chunks = text.split()
    others = [chunk for chunk in chunks if not (chunk.isascii() and chunk.isalpha())]
    return len(chunks) - len(others) + len(split_words(" ".join(others)))


def count_capital_words(text: str) -> int:
    """Count the words whose letters are all capitals."""
    candidates = " ".join(chunk for chunk in text.split() if not chunk.islower())
    return sum(map(str.isupper, split_words(candidates)))


def count_keyword(text: str, keyword: str) -> int:
    """Count the uses of a word or phrase, in any case. Its regular inflections count, and longer words do not.

    >>> count_keyword("Cats like education, and the cat's bowl.", "cat")
    2
    """
    text, keyword = text.lower(), keyword.strip().lower()
    stem = keyword.split()[0]
    if (stem[:-1] or stem) not in text:  # much faster than the pattern; an inflection may change the last letter
        return 0
    return len(_keyword_pattern(keyword).findall(text))


def has_exact_phrase(text: str, phrase: str) -> bool:
    """Return whether the phrase occurs as whole words, in the same case and without inflection."""
    return phrase in text and bool(regex.search(f"(?V1){word_start(phrase)}{regex.escape(phrase)}{_end(phrase)}", text))


def starts_with_word(text: str, word: str) -> bool:
    """Return whether the text starts with the word, in any case. Markup, quotes and a list number are skipped.

    >>> starts_with_word("1. **Later**, we swam.", "later"), starts_with_word("Lateral paths", "later")
    (True, False)
    """
    text, word = _without_outer_markup(text, word)
    number = _LIST_NUMBER.match(text)
    pattern = _edge_patterns(word)[0]
    return bool(pattern.match(text) or (number and pattern.match(text, number.end())))


def ends_with_word(text: str, word: str) -> bool:
    """Return whether the text ends with the word, in any case. Markup and punctuation after it are skipped."""
    text, word = _without_outer_markup(text, word)
    return text.endswith(word) and bool(_edge_patterns(word)[1].match(text, len(text) - len(word)))


def word_start(phrase: str) -> str:
    """Return a `regex` V1 assertion that the phrase does not begin in the middle of a word."""
    if _IS_HANGUL.match(phrase):
        return r"(?<!\p{Hangul})"
    return f"(?<!{_LETTER})" if _IS_LETTER.match(phrase) else ""


def _end(phrase: str) -> str:
    """Return an assertion that the phrase does not stop in the middle of a word, as `won` does in `won't`.

    Korean attaches particles and endings to a word, so anything may follow. A single syllable starts too many unrelated
    words, so only a particle may follow it. Scripts without spaces do not show where a word ends.
    """
    if len(phrase) == 1 and _IS_HANGUL.match(phrase):
        return rf"(?![\p{{Hangul}}--[{_KOREAN_PARTICLES}]])"
    return rf"(?!{_LETTER}|['’]t\b)" if _IS_LETTER.match(phrase[-1]) else ""


@functools.lru_cache(maxsize=4096)
def _keyword_pattern(keyword: str) -> regex.Pattern[str]:
    """Compile the pattern for a lower-case keyword. In a phrase, only the last word may be inflected."""
    *first_words, last_word = keyword.split()
    forms = "|".join(
        regex.escape(form)
        for form in _english_forms(last_word)
        if f"{last_word}-{form.removeprefix(last_word)}" not in _OTHER_WORDS
    )
    phrase = r"[\s*_]++".join([*map(regex.escape, first_words), f"(?:{forms})"])
    prefix = f"(?:{_ATTACHED_PREFIX})" if regex.match(r"[\p{Arabic}\p{Hebrew}]{3}", keyword) else ""
    return regex.compile(f"(?V1){word_start(keyword)}{prefix}{phrase}{_end(keyword)}")


def _english_forms(word: str) -> list[str]:
    """Return the word and its regular forms in -s, -ed and -ing.

    Short words get fewer forms, because theirs are often other words: `hi` and `his`, `see` and `seed`.
    """
    if len(word) < 3 or not (word.isascii() and word[-3:].isalpha()):
        return [word]
    if regex.search("[^aeiou]y$", word):
        return [word, f"{word[:-1]}ies", f"{word[:-1]}ied", f"{word}ing"]
    forms = [word]
    if word.endswith(("s", "x", "z", "ch", "sh", "o")):
        forms.append(f"{word}es")
    if not word.endswith("s"):
        forms.append(f"{word}s")
    if len(word) == 3:
        return forms
    stems = [word.removesuffix("e")]
    if regex.fullmatch("[^aeiou]+[aeiou][^aeiouwxy]", word):  # `plan` gives `planned`, and `planed` is from `plane`
        stems = [word + word[-1]]
    elif regex.search("[^aeiou][aeiou][lprt]$", word):  # stress decides: `visited`, but `admitted`
        stems.append(word + word[-1])
    return [*forms, *(stem + ending for stem in stems for ending in ("ed", "ing"))]


@functools.lru_cache(maxsize=4096)
def _edge_patterns(word: str) -> tuple[regex.Pattern[str], regex.Pattern[str]]:
    """Return the patterns for a first word and a last word. Half of a hyphenated word is neither."""
    escaped = regex.escape(word)
    return (
        regex.compile(rf"(?V1){escaped}{_end(word)}(?!-{_LETTER})"),
        regex.compile(rf"(?V1)(?<!{_LETTER}[-'’]){word_start(word)}{escaped}"),
    )


def _without_outer_markup(text: str, word: str) -> tuple[str, str]:
    """Return the text and the word in lower case, without markup at their ends. A word of only marks keeps them."""
    text, word = text.strip().lower(), word.strip().lower()
    return (_trimmed(text), _trimmed(word)) if _trimmed(word) else (text, word)


def _trimmed(text: str) -> str:
    """Remove the markup, punctuation and whitespace from both ends of the text."""
    return _TRAILING_MARKUP.sub("", _LEADING_MARKUP.sub("", text, count=1), count=1)
