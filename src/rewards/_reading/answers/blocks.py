"""Find an answer in a block, which is the text between tags such as `<answer>` and `</answer>`."""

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
Block = tuple[int, int, int, int]
"""Where a block starts, where its content starts and ends, and where it ends."""
_FEW, _MAX_BLOCKS = 200, 26


def last_block(
    text: str, closed_after: int = 0, tags: Pairs = TAGS, *, may_be_blank: bool = False, may_be_open: bool = False
) -> Block | None:
    """Return the last block, or `None` if there is none.

    The closing tag must come after `closed_after`. Blank blocks are skipped unless `may_be_blank` is set. With
    `may_be_open`, an opening tag that is never closed counts, and its block runs to the end of the text.
    """
    if not tags or (tags is TAGS and ("<" not in text or not _may_have_tags(text, closed_after))):
        return None
    text = text.replace("İ", "I").lower()  # that letter's lower case is longer, and would move the offsets
    tags = tuple((opening.lower(), closing.lower()) for opening, closing in tags)
    opening, closing = tags[0]
    if may_be_open and (at := text.rfind(opening, -MAX_STATEMENT_CHARS)) >= 0:
        rest = text[at + len(opening) :]
        has_stray_closing = text.count(closing) >= text.count(opening)  # which may hide a guess
        if rest.strip() and "<" not in rest and not has_stray_closing:
            return at, at + len(opening), len(text), len(text)
    blocks = (_last_between(text, *pair, closed_after, may_be_blank) for pair in tags)
    return max(filter(None, blocks), key=lambda block: block[3], default=None)


def _last_between(text: str, opening: str, closing: str, closed_after: int, may_be_blank: bool) -> Block | None:
    at = len(text)
    while (last := text.rfind(closing, closed_after, at)) >= 0 and (at := text.rfind(opening, 0, last)) >= 0:
        start = at + len(opening)
        end = text.find(closing, start)
        if may_be_blank or text[start:end].strip():
            return at, start, end, end + len(closing)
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
