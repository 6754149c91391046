"""Detect languages with CLD2, which is offline and deterministic, and look up their codes."""

import functools
from typing import Any

import regex

from rewards._runtime.loading import loading

_SAME = {"iw": "he", "jw": "jv", "nb": "no", "nn": "no", "ms": "id", "bs": "hr"}
"""Codes to replace: obsolete ones that CLD2 returns, and close languages that it cannot tell apart in one sentence."""
_UNDECIDED = ("un", "xx")
_UNPRINTABLE = regex.compile(r"\p{C}+")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")


@functools.cache
def _cld2() -> Any:
    """Import the optional dependency pycld2, or raise an error that says how to install it."""
    try:
        with loading:
            import pycld2
    except ImportError as error:
        raise ImportError(
            'Telling languages apart needs pycld2: pip install "grpo-rewards[language]". Where pycld2 has no wheel, '
            "as on Linux aarch64 or Python 3.14, that takes a C++ compiler, and the extra `all` leaves it out."
        ) from error
    return pycld2


def _plain(code: str) -> str:
    """Normalise a language code: drop its region, as in `zh-CN`, and apply `_SAME`."""
    code = code.lower().replace("_", "-").partition("-")[0]
    return _SAME.get(code, code)


@functools.cache
def _known() -> dict[str, str]:
    """Map the English name and the code of each detectable language to its normalised code."""
    codes = {name.lower(): _plain(code) for name, code in _cld2().LANGUAGES if name in _cld2().DETECTED_LANGUAGES}
    return {name: code for word, code in codes.items() if code not in _UNDECIDED for name in (word, code)}


def code_of(name: str) -> str | None:
    """Return the normalised code for an ISO 639-1 code or an English name, or `None` if CLD2 lacks the language.

    >>> code_of("French"), code_of("zh-CN"), code_of("python")
    ('fr', 'zh', None)
    """
    return _known().get(_plain(name.strip()))


def shares_in(text: str, *, guess: bool) -> dict[str, float]:
    """Return each language's share of the text's bytes.

    The result is empty if the detector is unsure, as it is on short text. With `guess`, it guesses instead.
    """
    text = text.replace("\n", " ")
    if not text.isprintable():  # CLD2 raises on control characters
        text = _UNPRINTABLE.sub(" ", text)
    found = _cld2().detect(text, isPlainText=True, bestEffort=guess)[2]
    percents: dict[str, float] = {}
    for _, code, percent, _ in found:
        # CLD2 can mistake short Chinese text for Japanese. Real Japanese almost always contains kana.
        code = "zh" if code == "ja" and not _KANA.search(text) else _plain(code)
        if percent and code not in _UNDECIDED:
            percents[code] = percents.get(code, 0) + percent
    return {code: percent / sum(percents.values()) for code, percent in percents.items()}
