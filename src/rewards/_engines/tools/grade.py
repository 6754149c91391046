"""Score a reply's tool calls against the gold, and give the reason."""

import re
from collections.abc import Mapping

from rewards._core.verdict import Verdict, all_or_nothing
from rewards._reading.calls.reading import Calls
from rewards._reading.reply import Reply
from rewards._reading.wrappers import unwrapped

from .pairing import count_pairs, name_meant
from .rows import Task
from .signatures import Signature

_TAG = re.compile(r"<[^<>]{0,40}>")
_CONTROL_TOKEN = re.compile(r"<[|｜][^<>\s]{1,40}>|</?(?:\w{1,20}[:_-])?(?i:(?:call|invoke|action)s?|tool_use)[ >=]")
"""A special token, or a tag that is named for calls. Prose has neither, and a format that is unknown here may."""
_WORD = re.compile(r"[^\W\d_]{2}")
_NO_CALLS = re.compile(r'\[\s*\]|\{\s*"tool_calls"\s*:\s*\[\s*\]\s*\}')
_CALLED = re.compile(r"(?<![\w.-])([\w.-]++)(?:\(\s*+\w++\s*+=|\s*+\{\s*+\")")
_NAMED = re.compile(r"""(?:["'](?:name|tool|tool_name|function|action)["']: ?["']|<name>|(?m:^Action: ))([\w.-]++)""")
"""The tool's name in a call that no reader accepted, such as `"tool": "add"` or `Action: add`."""
_ENDS_AS_A_CALL = re.compile(r'(?:\w\w\(\w++=[^()\n]*+\)|\{\s*+"\w++":[^{}\n]*+\}++)\]?\Z')
_TAIL_CHARS = 2_000


def judge(reply: Reply, task: Task, partial: bool) -> Verdict:
    (gold, tools, verdicts), calls = task, reply.tool_calls
    if calls.fault:
        return Verdict(0.0, "too_large" if calls.is_too_large else "broken_call", calls.fault, gold.shown)
    if not calls:
        reason = "no_call" if gold.calls else _held_back(reply.final, tools)
        return all_or_nothing(reason, None, gold.shown)
    shown = "; ".join([f"{call['name']}{call['arguments']}" for call in calls])
    # The texts are part of the key, because `shown` prints a string and an untyped value alike.
    key = (shown, str(len(calls)), *calls.texts)
    if key not in verdicts:
        verdicts[key] = _compared(calls, shown, task, partial)
    return verdicts[key]


def _compared(calls: Calls, shown: str, task: Task, partial: bool) -> Verdict:
    gold = task.gold
    paired = count_pairs(calls, gold, task.tools)
    if paired == len(calls) == len(gold.calls):
        return Verdict(1.0, "correct", shown, gold.shown, correct=True)
    # This is the Jaccard index. Under F1, several guesses at one call would score more than the best guess alone.
    share = paired / (len(gold.calls) + len(calls) - paired) if partial else 0.0
    return Verdict(share, _reason(calls, paired, task), shown, gold.shown, correct=False)


def _reason(calls: Calls, paired: int, task: Task) -> str:
    wanted = task.gold.calls
    if paired == len(calls):
        return "missing_call"
    if paired == len(wanted):
        return "surplus_call" if wanted else "needless_call"
    is_named = {name_meant(call["name"], task.gold, task.tools) for call in calls} <= task.gold.names
    return "wrong_arguments" if is_named else "wrong_name"


def _held_back(text: str, tools: Mapping[str, Signature]) -> str:
    """Return the reason for a reply in which no call was found, where none is wanted. Only prose is correct."""
    said = unwrapped(_TAG.sub(" ", text).strip())
    if _NO_CALLS.fullmatch(said):
        return "correct"
    names = {name.replace(".", "_") for name in tools}
    calls_a_tool = any(name.replace(".", "_") in names for name in _CALLED.findall(text) + _NAMED.findall(text))
    if (
        calls_a_tool
        or _CONTROL_TOKEN.search(text)
        or _sets_an_argument(text, tools)
        or _ENDS_AS_A_CALL.search(text[-_TAIL_CHARS:])
    ):
        return "broken_call"
    return "correct" if _WORD.search(said) else "no_answer"


def _sets_an_argument(text: str, tools: Mapping[str, Signature]) -> bool:
    """Whether a tool's name is followed by a value for one of its parameters, with no prose between.

    Every format of calls does that, so this also detects calls in an unknown format.
    """
    text = "".join(part for part in text.split("```") if "def " not in part)  # a program that the reply writes itself
    for name, signature in tools.items():
        if signature.parameters and name in text:
            keys = "|".join(map(re.escape, signature.parameters))
            between = r"(?:(?! [^\W\d_]+[ ,.]).){1,80}?"  # markup only, with no word of prose
            whole = r"(?<![\w`*])(?:{})(?![\w`*])"  # prose puts names in backticks or in bold
            if re.search(rf"""(?s){whole.format(re.escape(name))}{between}{whole.format(keys)}["']? ?[:=><]""", text):
                return True
    return False
