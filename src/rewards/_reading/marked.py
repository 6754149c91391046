"""Find an answer that is data or a transcription. Only marks set it apart, since its own words could be anything."""

import re

from .answers.blocks import TAGS, last_block
from .marks import Mark, Pairs, is_in_a_string
from .reply import Reply

_JOINT = re.compile(r"\W*+(?:(?:or|and)\b\W*+)?", re.IGNORECASE)
_MAX_JOINED_BLOCKS = 20
_AS_TEXT = re.compile(r"\\text[a-z]*\{([^{}]*)\}")


def answer_block(text: str, tags: Pairs | None) -> str | None:
    r"""Return the content of the last answer block. Tags inside a JSON string make no block.

    Blocks in a row are one answer, with a line for each, so they list guesses just as one block would.

    >>> answer_block("<answer>1</answer> or <answer>2</answer>", None)
    '1\n2'
    >>> answer_block("<answer>1</answer> No. <answer> 2 </answer>", None)
    '2'
    >>> answer_block('["a <answer>b</answer>"]', None) is None
    True
    """
    contents: list[str] = []
    while len(contents) < _MAX_JOINED_BLOCKS and (block := last_block(text, tags=tags or TAGS, may_be_blank=True)):
        opening, start, end, closing = block
        if is_in_a_string(text, Mark(text[opening:start], opening, start)):
            break
        if contents and not _JOINT.fullmatch(text, closing):
            break
        contents.insert(0, text[start:end].strip())
        text = text[:opening]
    return "\n".join(dict.fromkeys(contents)).strip() if contents else None


def marked_answer(reply: Reply, tags: Pairs | None) -> str | None:
    r"""Return what is in the last answer block or `\boxed{}`, or `None` if the reply has neither.

    The result is empty if a boxed answer is taken back, or is one of several.
    """
    block = answer_block(reply.final, tags)
    if "\\boxed" not in (reply.final if block is None else block):
        return block
    return _AS_TEXT.sub(r"\1", (reply if block is None else Reply(block)).answer or "").strip()
