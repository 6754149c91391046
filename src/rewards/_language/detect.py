"""The language detector, CLD2, and the names of its languages. It is offline and deterministic."""

import functools
from typing import Any

import regex

from .._core.loading import loading

_SAME = {"iw": "he", "jw": "jv", "nb": "no", "nn": "no", "ms": "id", "bs": "hr"}
"""CLD2's old codes, and neighbours that it cannot tell apart in a sentence."""
_UNDECIDED = ("un", "xx")
_UNPRINTABLE = regex.compile(r"\p{C}+")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")


@functools.cache
def _cld2() -> Any:
    try:
        with loading:
            import pycld2
    except ImportError as error:
        raise ImportError('Telling languages apart needs pycld2: pip install "grpo-rewards[language]"') from error
    return pycld2


def _plain(code: str) -> str:
    code = code.lower().replace("_", "-").partition("-")[0]
    return _SAME.get(code, code)


@functools.cache
def _known() -> dict[str, str]:
    codes = {name.lower(): _plain(code) for name, code in _cld2().LANGUAGES if name in _cld2().DETECTED_LANGUAGES}
    return {name: code for word, code in codes.items() if code not in _UNDECIDED for name in (word, code)}


def code_of(name: str) -> str | None:
    """The one code for a language that can be detected, from an ISO 639-1 code or an English name.

    >>> code_of("French"), code_of("zh-CN"), code_of("python")
    ('fr', 'zh', None)
    """
    return _known().get(_plain(name.strip()))


def shares_in(text: str, *, guess: bool) -> dict[str, float]:
    """Each language's share of the bytes. Empty if the text is too short to be sure of, unless it may `guess`."""
    text = text.replace("\n", " ")
    if not text.isprintable():  # CLD2 raises on control characters
        text = _UNPRINTABLE.sub(" ", text)
    found = _cld2().detect(text, isPlainText=True, bestEffort=guess)[2]
    percents: dict[str, float] = {}
    for _, code, percent, _ in found:
        # CLD2 takes a few Chinese characters for Japanese, which is hardly ever written without kana.
        code = "zh" if code == "ja" and not _KANA.search(text) else _plain(code)
        if percent and code not in _UNDECIDED:
            percents[code] = percents.get(code, 0) + percent
    return {code: percent / sum(percents.values()) for code, percent in percents.items()}
