"""The marks with which models open and close their reasoning, and with which a tool's output starts and ends.

To support a new model, add an entry to one of the tables here, or to `calls/forms.py` for its tool calls.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

Pairs = tuple[tuple[str, str], ...]
"""Opening marks with their closing ones."""

THINK_OPEN, THINK_CLOSE = "<think>", "</think>"
PAIRS = {
    THINK_OPEN: THINK_CLOSE,
    "<thinking>": "</thinking>",
    "<thought>": "</thought>",
    "<reasoning>": "</reasoning>",
    "<seed:think>": "</seed:think>",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<|start_thinking|>": "<|end_thinking|>",  # Command
    "<start_working_out>": "<end_working_out>",  # Unsloth's notebooks
    "<|channel>thought": "<channel|>",  # Gemma 4
    "<|content_thinking|>": "<|end_message|>",  # Inkling
    "<|channel|>analysis": "<|channel|>final",  # gpt-oss
    "[THINK]": "[/THINK]",  # Mistral
    "◁think▷": "◁/think▷",  # Kimi
    "analysis": "assistantfinal",
    "to=self": "assistant to=",
}
"""Each mark that opens reasoning, with the one that closes it. Those in angle brackets may be in any case."""
ENDED_BY_A_CALL = ("<|channel|>analysis", "analysis")
"""The opening marks of reasoning that a tool call ends. gpt-oss writes no closing mark before a call."""
ENDS_ANY_MESSAGE = "<|end_message|>"
"""Unlike the other closing marks, this one does not show that what came before it was reasoning."""

_WITHOUT_BRACKETS = (("K", "[THINK]"), ("▷", "◁think▷"))
"""The opening marks without angle brackets. Each is paired with its rarest character, which is quick to search for."""
_HEADERS = {
    "analysis": re.compile("analysis|(?P<closing>assistantfinal)"),  # gpt-oss without its special tokens
    "to=self": re.compile(  # Muse, with or without them
        r"to=self(?:<\|message\|>)?"
        r"|(?P<closing>(?:<\|eom\|><\|start\|>)?assistant to=(?!self)(?:user|[\w.-]{1,200}+)(?:<\|message\|>)?)"
    ),
}
"""Marks that are ordinary words. They count only in a turn that starts with the opening one."""
_STARTS_WITH_A_HEADER = ("analysis", "to=self", " to=self")

TOOL_OUTPUTS = {
    "<tool_response>": "</tool_response>",  # Qwen, GLM, Hermes, Nemotron
    "<tool_result>": "</tool_result>",  # DeepSeek V4
    "<tool_output": "</tool_output>",  # Muse
    "<information>": "</information>",  # Search-R1
    "<observation>": "</observation>",  # SkyRL-SQL
    "<interpreter>": "</interpreter>",  # ReTool
    "<result>": "</result>",  # ReSearch
    "<output>": "</output>",
    "<|tool_response>": "<tool_response|>",  # Gemma 4
    "<｜tool▁output▁begin｜>": "<｜tool▁output▁end｜>",  # DeepSeek V3
    "<|message_tool|>": "<|message_model|>",  # Inkling
    "<|im_start|>tool": "<|im_start|>assistant",
    "<|im_start|>environment": "<|im_start|>assistant",  # OLMo
    "<|im_system|>": "<|im_assistant|>assistant<|im_middle|>",  # Kimi K2
    "<|turn>tool": "<|turn>model",
    "<|start_header_id|>ipython<|end_header_id|>": "<|start_header_id|>assistant<|end_header_id|>",  # Llama
    "<|start|>functions.": "<|start|>assistant",  # gpt-oss
    "[TOOL_RESULTS]": "[/TOOL_RESULTS]",  # Mistral
}
"""Each mark that opens a tool's output in a plain string, with the one that ends it."""
COMMON_TAGS = ("<result>", "<output>")
"""Answers and XML documents use these too, so they open an output only right after a call."""
UNTAGGED_OUTPUTS = {
    "\nObservation:": r"\n(?:Thought:|(?=Action:|Final Answer:))",  # ReAct
    # Without special tokens, only the roles' names are left.
    " to=assistantcommentary": r"assistant(?:final|(?=analysis|commentary| to=))",  # gpt-oss
    "ipython\n\n": r"assistant\n",  # Llama
    "tool\n": r"assistant\n",
    "environment\n": r"assistant\n",  # OLMo
}
"""The words that open a tool's output where there are no tags, each with a pattern for the end of the output."""
_NOT_TAGS = [opening for opening in (*TOOL_OUTPUTS, *UNTAGGED_OUTPUTS) if opening[0] != "<"]

MAX_CHECKED_MARKS = 200
"""Only this many marks are checked for being quoted, and the rest count. That bounds the work on a reply that loops."""
_FEW = 200
_MAX_QUOTED_CHARS = 5_000
_TAGS = "|".join(
    re.escape(mark[1:]) for mark in dict.fromkeys([*PAIRS, *PAIRS.values(), *TOOL_OUTPUTS]) if mark[0] == "<"
)
_TAG = re.compile(rf"<(?:\|end\|><\|start\|>assistant<)?(?ai:({_TAGS}))(?:<\|message\|>)?")
_CLOSINGS = frozenset(PAIRS.values())

_STRING = re.compile(r"""(?:^|(?<=[:,=(\[{]))\s*+(["'])(?:(?!\1)[^\\]|\\.)*+(\1)?""")
_REST_OF_A_STRING = {quote: re.compile(rf"(?:[^{quote}\\\n]|\\.)*+{quote}\s*+(?:[,:)\]}}]|\Z)") for quote in "\"'"}
_BARE_FENCE = re.compile(r"```(?![\w+])")

NAMED_END_TOKEN = r"<(?:eos|seed:eos|end_of_turn|end_of_utterance|turn\||/assistant)>"
_END_TOKEN = re.compile(
    r"(?:<[|｜](?!end_of_box)[^<>]{1,40}[|｜]>|</s>|\[e~\[|\[\|endofturn\|\]|" + NAMED_END_TOKEN + r")\Z"
)
_LONGEST_END_TOKEN = 44
_START_TOKENS = re.compile(
    r"(?:\s*+(?:<\|(?:message_model|content_text|START_RESPONSE)\|>|to=(?!functions\.)[\w.-]{1,200}+<\|message\|>|to=user))++"
)


class Mark(NamedTuple):
    text: str
    """The mark as `PAIRS` or `TOOL_OUTPUTS` spells it, whatever its case in the text."""
    start: int
    end: int


def marks_in(text: str) -> list[Mark]:
    """Return the marks of reasoning in order, along with the tags that may show a tool's output."""
    tags = list(_tags_in(text)) if "<" in text else []
    others: list[Mark] = []
    for rare, opening in _WITHOUT_BRACKETS:
        if rare in text and opening[2:] in text:
            others += _all_of(text, opening) + _all_of(text, PAIRS[opening])
    if text[:1] in "at " and text.startswith(_STARTS_WITH_A_HEADER):
        opening = "analysis" if text[0] == "a" else "to=self"
        first, *later = _HEADERS[opening].finditer(text)
        others.append(Mark(opening, *first.span()))
        others += [Mark(PAIRS[opening], *found.span()) for found in later if found["closing"]]
    return sorted(tags + others, key=lambda mark: mark.start) if others else tags


def is_reasoning_mark(mark: Mark) -> bool:
    return mark.text in PAIRS or mark.text in _CLOSINGS


def may_have_untagged_output(text: str, marks: list[Mark]) -> bool:
    """A quick filter for outputs without tags.

    Most texts need no search, since such an output follows a call with a quote or a tag, or a list of calls that starts
    the turn. The marks of ReAct and Mistral need no such call, and have a capital O. Reasoning is often long, so the
    first block of it is searched only if it may hold a call in JSON.
    """
    if marks and not ('"' in text and '":' in text):
        end = next((mark.end for mark in marks if mark.text in _CLOSINGS and mark.text[0] == "<"), 0)
        text = text[end:].lstrip()
    is_possible = '"' in text or "<" in text or "O" in text or "[" in text[:3]
    return is_possible and any(map(text.__contains__, _NOT_TAGS))


def _tags_in(text: str) -> Iterator[Mark]:
    """Yield the marks that are in angle brackets.

    While `<` is rare, searching for it is ten times as fast as running the pattern. After `_FEW` of them, the pattern
    takes over.
    """
    at = 0
    for _ in range(_FEW):
        if (at := text.find("<", at)) < 0:
            return
        at += 1
        if text[at : at + 1] != " " and (match := _TAG.match(text, at - 1)):
            yield Mark("<" + match[1].lower(), at - 1, at := match.end())
    yield from (Mark("<" + match[1].lower(), *match.span()) for match in _TAG.finditer(text, at))


def _all_of(text: str, mark: str) -> list[Mark]:
    return [Mark(mark, *match.span()) for match in re.finditer(re.escape(mark), text)]


def is_in_a_string(text: str, mark: Mark) -> bool:
    """Whether a mark stands in quotes of its own, or inside a string of JSON or of a program."""
    before = text[mark.start - 1 : mark.start]
    if before in ("", "\n"):
        return False
    if before in "`\"'" and text.startswith(before, mark.end):
        return True
    closed = [quote for quote, rest in _REST_OF_A_STRING.items() if rest.match(text, *_after(text, mark))]
    if not closed:
        return False
    line = text[max(0, mark.start - _MAX_QUOTED_CHARS) : mark.start].rpartition("\n")[2]
    return any(quote == _open_quote(line) for quote in closed)


def _after(text: str, mark: Mark) -> tuple[int, int]:
    return mark.end, min(len(text), mark.end + _MAX_QUOTED_CHARS)


def _open_quote(line: str) -> str | None:
    """Return the quote of a string that is still open at the end of this text. An apostrophe in prose opens none."""
    strings = _STRING.findall(line)
    return strings[-1][0] if strings and not strings[-1][1] else None


def is_in_a_block(text: str, mark: Mark, start: int) -> bool:
    """Whether a mark stands in a fence or a tool call that was opened after `start`, and is closed later."""
    near, (end, far) = max(start, mark.start - _MAX_QUOTED_CHARS), _after(text, mark)
    if text.count("```", near, mark.start) % 2:
        closing = text.find("```", end, far)
        return mark.text in PAIRS or (closing >= 0 and bool(_BARE_FENCE.match(text, closing)))
    if text.rfind("<tool_call>", near, mark.start) <= text.rfind("</tool_call>", near, mark.start):
        return False
    closing = text.find("</tool_call>", end, far)
    return closing >= 0 and text.find("<tool_call>", end, closing) < 0


def opened_by(prompt: object) -> str | None:
    """Return the opening mark that a plain prompt ends in. Its completion then starts inside the reasoning."""
    tail = prompt[-200:].rstrip() if isinstance(prompt, str) else ""
    last = marks_in(tail)[-1:] if tail.endswith((">", "]", "▷", "thought")) else []
    return last[0].text if last and last[0].end == len(tail) and last[0].text in PAIRS else None


def without_end_tokens(text: str) -> str:
    """Remove outer white space, and the tokens that end a turn or pad it."""
    text = text.strip()
    if text[-1:] not in ">[]":
        return text
    end = len(text)
    while text.endswith((">", "~[", "|]"), 0, end):
        if not (token := _END_TOKEN.search(text, max(0, end - _LONGEST_END_TOKEN), end)):
            break
        end = token.start()
        while end and text[end - 1].isspace():
            end -= 1
    return text[:end]


def without_start_tokens(text: str) -> str:
    """Remove the tokens with which some models start the part of a turn that is for the user."""
    tokens = _START_TOKENS.match(text) if text[:2] in ("<|", "to") else None
    return text[tokens.end() :].lstrip() if tokens else text
