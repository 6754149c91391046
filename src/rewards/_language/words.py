"""Cut text into words, in scripts with and without spaces."""

import regex

HAN_AND_KANA = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
SOUTHEAST_ASIAN = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"

# Without a dictionary, a word of a script that has no spaces is a run of about the usual length.
_WORD = regex.compile(
    rf"(?V1)[[\p{{L}}\p{{M}}\p{{N}}]--[{HAN_AND_KANA}{SOUTHEAST_ASIAN}]]+|[{HAN_AND_KANA}]{{1,2}}|[{SOUTHEAST_ASIAN}]{{1,4}}"
)
_ASCII_TO_WORDS = bytes(
    ord(char.lower() if char.isascii() and char.isalnum() else " ") for char in map(chr, range(256))
)


def words_of(text: str) -> list[str]:
    """Runs of letters and digits, in lower case.

    >>> words_of("Don't *stop*: 巴黎很美, 42")
    ['don', 't', 'stop', '巴黎', '很美', '42']
    """
    if text.isascii():  # the same result, ten times as fast
        return text.encode().translate(_ASCII_TO_WORDS).decode().split()
    return _WORD.findall(text.lower())
