"""Read a row's options, however a data set stores them."""

import functools
import re
import string
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

from rewards._core.cells import decoded
from rewards._core.columns import is_sequence
from rewards._reading.answers.options import options_in
from rewards._reading.answers.text import plain, without_bold

LETTERS = string.ascii_uppercase

_OWN_LABEL = re.compile(r"\s*(?:\(([A-Za-z])\)|([A-Za-z])[).:．、])\s*(?=\S)")
"""Matches a label at the start of an option's text: `(a) `, `B. `."""
_TEXT_COMMAND = re.compile(r"\\(?:text(?:bf|it|rm)?|math(?:rm|bf)|mbox)\s*\{([^{}]*)\}")
r"""Matches a command such as `\text{Paris}` or `\mathbf{B}`, with its content as a group."""
_SILENT = re.compile(r"\\[ ,;!()\[\]]|\\q?quad\b|\\(?:left|right)\b|[$~`\"“”]")
r"""Matches spacing, formula delimiters and quotes, which do not change an answer: `\,`, `\left`, `$`."""
_FULL_WIDTH = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFF01, 0xFF5F)}
_IDLE_SPACE = re.compile(r"(?<!\d) | (?!\d)")
"""Matches any space except one between two digits."""


class Menu:
    """A problem's options by capital letter. If the options are unknown, it is empty and any letter may be picked."""

    def __init__(self, labels: Sequence[str], texts: Sequence[str]) -> None:
        is_lettered = all(len(label) == 1 and label.upper() in LETTERS for label in labels)
        letters = [label.upper() for label in labels] if is_lettered else LETTERS
        self.texts = dict(zip(letters, texts, strict=False))
        self.letter_of = {} if is_lettered else dict(zip(labels, letters, strict=False))
        """The letter for each label that is not a letter, such as ARC's `1` to `4`."""

    def __contains__(self, letter: str) -> bool:
        return letter in self.texts or not self.texts

    @functools.cached_property
    def bare_texts(self) -> dict[str, str]:
        return {letter: bare(text) for letter, text in self.texts.items()}

    @functools.cached_property
    def _squeezed(self) -> dict[str, str]:
        return {letter: _IDLE_SPACE.sub("", text) for letter, text in self.bare_texts.items() if text}

    def with_text(self, text: str) -> list[str]:
        """Return the letters of the options with this text, which must have been through `bare`.

        Case matters only where it tells two options apart, as with `Co` and `CO`.
        """
        text = _IDLE_SPACE.sub("", text)
        found = [letter for letter, own in self._squeezed.items() if own.lower() == text.lower()]
        return found if len(found) < 2 else [letter for letter in found if self._squeezed[letter] == text] or found


def bare(text: str) -> str:
    r"""Return a text without LaTeX and Markdown markup.

    >>> bare(r"$\textbf{(B)}\ \text{Paris}$.")
    '(B) Paris'
    """
    if not text.isascii():
        text = text.translate(_FULL_WIDTH)
    if "\\" in text:
        text = _TEXT_COMMAND.sub(r"\1", _TEXT_COMMAND.sub(r"\1", text))
    return plain(" ".join(_SILENT.sub(" ", without_bold(text)).split())).removeprefix(":").lstrip()


def stored_menu(cell: Any) -> Menu:
    """Read the options in a cell. Raises `ValueError` if they cannot be read.

    The cell may be a list of texts, a list of `{label, text}` objects, one such object with two lists, or a mapping
    from labels to texts.
    """
    value = decoded(cell)
    if isinstance(value, Mapping) and is_sequence(value.get("text")):
        texts = list(value["text"])
        labels = list(value["label"]) if is_sequence(value.get("label")) else list(LETTERS[: len(texts)])
    elif isinstance(value, Mapping):
        labels = [label for label, text in value.items() if text is not None]  # Arrow pads a struct with nulls
        texts = [value[label] for label in labels]
    else:
        texts = list(value) if is_sequence(value) else []
        while texts and texts[-1] is None:  # padded to the longest row
            texts.pop()
        labels = list(LETTERS[: len(texts)])
        if texts and type(texts[0]) is not str and all(isinstance(item, Mapping) for item in texts):
            labels, texts = [item.get("label") for item in texts], [item.get("text") for item in texts]
    if not all(isinstance(text, (str, int, float)) for text in texts):
        raise ValueError("its options are not all texts")
    return _menu(tuple(map(str, labels)), tuple(map(str, texts)))


@functools.lru_cache(1024)
def _menu(labels: tuple[str, ...], texts: tuple[str, ...]) -> Menu:
    """Check the options and build their menu. If each text starts with its own label, the labels are removed."""
    if not 2 <= len(texts) == len(set(labels)) <= len(LETTERS) or max(map(len, labels)) > 3:
        raise ValueError(f"its options are not a list of 2 to {len(LETTERS)} texts, each with a label of its own")
    if _OWN_LABEL.match(texts[0]):
        own = [found for text in texts if (found := _OWN_LABEL.match(text))]
        if [(found[1] or found[2]).upper() for found in own] == [label.upper() for label in labels]:
            texts = tuple(found.string[found.end() :] for found in own)
    return Menu(labels, texts)


@functools.lru_cache(256)
def asked_menu(question: str) -> Menu:
    """Return the options that are listed in the question's text."""
    options = options_in(question)
    return Menu(list(options), list(options.values()))
