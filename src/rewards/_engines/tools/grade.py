"""Score a reply's tool calls against the gold, and give the reason."""

import pickle
import re
from collections.abc import Mapping

import regex
from msgspec import Struct

from rewards._core.verdict import Verdict, all_or_nothing
from rewards._reading.calls.reading import Calls
from rewards._reading.reply import Reply
from rewards._reading.wrappers import unwrapped

from ..language.words import HAN_AND_KANA, SOUTHEAST_ASIAN, is_enough, most_words, words_of
from .gold import Gold
from .pairing import count_pairs, name_meant
from .signatures import Signature

_TAG = re.compile(r"<[^<>]{0,40}>")
_CONTROL_TOKEN = re.compile(r"<[|｜][^<>\s]{1,40}>|</?(?:\w{1,20}[:_-])?(?i:(?:call|invoke|action)s?|tool_use)[ >=]")
"""A special token, or a tag that is named for calls. Prose has neither, and a format that is unknown here may."""
_NO_CALLS = re.compile(r'\[\s*\]|\[?(?i:none|null)\]?|\{\s*"tool_calls"\s*:\s*\[\s*\]\s*\}')
_SHORT_SENTENCE = regex.compile(
    rf"\W*+(?:[\p{{Lu}}\p{{Lo}}](?=.*\p{{L}})(?s:.{{1,40}})\p{{Sentence_Terminal}}|[{HAN_AND_KANA}{SOUTHEAST_ASIAN}]{{2,8}})\W{{0,3}}"
)
"""Prose of few words, such as `Which city?`. In a script without spaces, two characters may be a sentence: `不能`."""
_CALLED = re.compile(r"(?<![\w.-])([\w.-]++)(?:\(\s*+\w++\s*+=|\s*+\{\s*+\")")
_NAMED = re.compile(r"""(?:["'](?:name|tool|tool_name|function|action)["']: ?["']|<name>|(?m:^Action: ))([\w.-]++)""")
"""The tool's name in a call that no reader accepted, such as `"tool": "add"` or `Action: add`."""
_ENDS_AS_A_CALL = re.compile(r'(?:\w\w\(\w++=[^()\n]*+\)|\{\s*+"\w++":[^{}\n]*+\}++)\]?\Z')
_TAIL_CHARS = 2_000


class Task(Struct):
    """The gold and the tools of one problem. The rows of a group share one."""

    gold: Gold
    tools: Mapping[str, Signature]
    verdicts: dict[bytes, Verdict] = {}
    """A cache keyed by the calls made. Most of a group's replies make the same calls."""

    def grade(self, reply: Reply, partial: bool) -> Verdict:
        gold, calls = self.gold, reply.tool_calls
        if calls.fault:
            return Verdict(0.0, "too_large" if calls.is_too_large else "broken_call", calls.fault, gold.shown)
        if not calls:
            return all_or_nothing("no_call" if gold.calls else _held_back(reply.final, self.tools), None, gold.shown)
        key = pickle.dumps(calls[:])  # unlike `==`, it tells `1` from `True`, and it is faster than `repr`
        if (verdict := self.verdicts.get(key)) is None:
            verdict = self.verdicts[key] = self._compared(calls, partial)
        return verdict

    def _compared(self, calls: Calls, partial: bool) -> Verdict:
        gold, shown = self.gold, "; ".join([f"{call['name']}{call['arguments']}" for call in calls])
        paired, made, wanted = count_pairs(calls, gold, self.tools), len(calls), len(gold.calls)
        if paired == made == wanted:
            return Verdict(1.0, "correct", shown, gold.shown, correct=True)
        if paired == made:
            reason = "missing_call"
        elif paired == wanted:
            reason = "surplus_call" if wanted else "needless_call"
        elif {name_meant(call["name"], gold, self.tools) for call in calls} <= gold.names:
            reason = "wrong_arguments"
        else:
            reason = "wrong_name"
        # This is the Jaccard index. Under F1, several guesses at one call would score more than the best guess alone.
        share = paired / (wanted + made - paired) if partial else 0.0
        return Verdict(share, reason, shown, gold.shown, correct=False)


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
    words = words_of(said)
    different = set(words)
    is_prose = (is_enough(different) or _SHORT_SENTENCE.fullmatch(said)) and len(words) <= most_words(different)
    return "correct" if is_prose else "no_answer"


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
