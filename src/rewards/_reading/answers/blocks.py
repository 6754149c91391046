"""Find an answer between tags."""

import functools

import regex

from ..marks import Pairs

TAGS: Pairs = (
    ("<answer>", "</answer>"),
    ("<solution>", "</solution>"),
    ("<final_answer>", "</final_answer>"),
    ("【答案】", "<eoa>"),
)
"""In any case."""
_FEW = 200


def last_block(
    text: str, closed_after: int = 0, tags: Pairs = TAGS, *, may_be_blank: bool = False
) -> tuple[int, int, int, int] | None:
    """Where the last block opens, where its content starts and ends, and where it closes."""
    if not tags or (tags is TAGS and not may_have_tags(text, closed_after)):
        return None
    last_closing, patterns = _patterns(tags)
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


def may_have_tags(text: str, start: int = 0) -> bool:
    """Whether a usual tag can close after `start`. It looks only at each `>`, which is far faster than a search."""
    at = len(text)
    for _ in range(_FEW):
        if (at := text.rfind(">", start, at)) < 0:
            return False
        if text[max(0, at - 8) : at].lower().endswith(("answer", "solution", "<eoa", "_box|")):
            return True
    return True


@functools.lru_cache(32)
def _patterns(tags: Pairs) -> tuple[regex.Pattern[str], list[tuple[regex.Pattern[str], regex.Pattern[str]]]]:
    escaped = [(regex.escape(opening), regex.escape(closing)) for opening, closing in tags]
    any_closing = regex.compile("(?ri)" + "|".join(f"({closing})" for _, closing in escaped))
    return any_closing, [(regex.compile("(?ri)" + one), regex.compile("(?i)" + other)) for one, other in escaped]
