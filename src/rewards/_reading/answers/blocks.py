"""Find an answer in a block, which is the text between tags such as `<answer>` and `</answer>`."""

import functools

import regex

from rewards._reading.marks import Pairs

from .beside import joins
from .text import MAX_STATEMENT_CHARS, Answer, TooLarge, plain

TAGS: Pairs = (
    ("<answer>", "</answer>"),
    ("<solution>", "</solution>"),
    ("<final_answer>", "</final_answer>"),
    ("【答案】", "<eoa>"),
)
"""The default answer tags. They are matched without regard to case."""
_FEW, _MAX_BLOCKS = 200, 26


def last_block(
    text: str, closed_after: int = 0, tags: Pairs = TAGS, *, may_be_blank: bool = False, may_be_open: bool = False
) -> tuple[int, int, int, int] | None:
    """Return the start of the last block, the start and end of its content, and its end; or `None` if there is none.

    The closing tag must come after `closed_after`. Blank blocks are skipped unless `may_be_blank` is set. With
    `may_be_open`, an opening tag that is never closed counts, and its block runs to the end of the text.
    """
    if not tags or (tags is TAGS and ("<" not in text or not _may_have_tags(text, closed_after))):
        return None
    last_closing, patterns = _patterns(tags)
    opening = patterns[0][0].search(text, max(0, len(text) - MAX_STATEMENT_CHARS)) if may_be_open else None
    if opening and "<" not in (rest := text[opening.end() :]) and rest.strip():
        if text.count(tags[0][1]) < max(1, text.count(tags[0][0])):  # else a stray closing tag may hide a guess
            return *opening.span(), len(text), len(text)
    end, open_kinds = len(text), set(range(len(tags)))
    while open_kinds and (closing := last_closing.search(text, closed_after, end)):
        kind = (closing.lastindex or 1) - 1
        opening = patterns[kind][0].search(text, 0, closing.start()) if kind in open_kinds else None
        if opening is None:
            open_kinds.discard(kind)
            end = closing.start()
            continue
        first = patterns[kind][1].search(text, opening.end()) or closing
        if may_be_blank or text[opening.end() : first.start()].strip():
            return *opening.span(), *first.span()
        end = opening.start()
    return None


def joined_blocks(text: str, start: int, tags: Pairs) -> tuple[int, Answer]:
    """Find the earlier blocks that `and`, `or` or a hedge joins to the block at `start`.

    Return where the first of them starts, and their contents.
    """
    contents: list[str] = []
    while start and (block := last_block(text[:start], max(0, start - _FEW), tags)) and joins(text[block[3] : start]):
        if len(contents) > _MAX_BLOCKS:
            raise TooLarge
        contents.append(plain(text[block[1] : block[2]]))
        start = block[0]
    return start, tuple(reversed(contents))


def _may_have_tags(text: str, start: int = 0) -> bool:
    """Whether a default tag may close after `start`. It looks only at each `>`, which is far faster than a search."""
    at = len(text)
    for _ in range(_FEW):
        if (at := text.rfind(">", start, at)) < 0:
            return False
        if text[at - 1] in "rnaRNA" and text[max(0, at - 8) : at].lower().endswith(("answer", "solution", "<eoa")):
            return True
    return True


@functools.lru_cache(32)
def _patterns(tags: Pairs) -> tuple[regex.Pattern[str], list[tuple[regex.Pattern[str], regex.Pattern[str]]]]:
    """Return a pattern for the last closing tag of any pair, and each pair's opening and closing patterns."""
    escaped = [(regex.escape(opening), regex.escape(closing)) for opening, closing in tags]
    any_closing = regex.compile("(?ri)" + "|".join(f"({closing})" for _, closing in escaped))
    return any_closing, [(regex.compile("(?ri)" + one), regex.compile("(?i)" + other)) for one, other in escaped]
