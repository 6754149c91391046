"""Tell when what follows an answer takes it back. Checking it does not, nor does calling another one wrong."""

import re

import regex

from .languages import joined, words_of
from .text import MAX_CODA_CHARS, Reader, plain

_NEAR_CHARS = 700
_SENTENCE_START = r"(?<=^\W*|[.!?。\n—(]\W*)"
_NOT_SUPPOSED = r"(?<!\b(?:if|whether) )"

_VALUE = r"[$*(\\ ]*+(?P<value>-?\d++(?:[.,/]\d++)*+|(?-i:[A-J])\b(?! [a-z]{2})|\\d?frac\{\w+\}\{\w+\})[$*)\\]*+"
_SUBJECT = _VALUE.replace("(?! [a-z]{2})", "")
"""The same before a verb, where a word does follow a letter."""
_CLAUSE_END = r"(?: (?!it\b|this\b|them\b)[a-z]+){0,2}(?=[.!,;](?!\d)|\s*$|\n| or )"
_WRONG = r"(?:wrong|incorrect|false|not (?:right|correct|true|it|the answer)|a mistake|an error)"
_TURN = r"(?:wait|no|oops|hmm+|actually|sorry|but|so)\b[\s,.:;!—-]*+"
_CALLED_WRONG = regex.compile(
    rf"(?i)(?P<turn>\b{_TURN})?{_NOT_SUPPOSED}"
    r"\b(?:that|this|it|(?P<which>which)|(?:the|my|that|this) (?:above )?(?:answer|result))"
    rf"(?:(?:'s| is| was| seems| looks| must be) {_WRONG}"
    r"|(?: isn't| wasn't| can't be| cannot be) (?:right|correct))"
    r"|不对|错了|era un error|es incorrecto|c'est faux|das ist falsch|это неверно"
)
_ADMISSION = regex.compile(
    rf"(?i){_NOT_SUPPOSED}\bI (?:was wrong|made (?:a|an) \w* ?(?:mistake|error)|mis(?:read|counted|calculated)"
    r"|take (?:that|it|this) back"
    r"|retract|withdraw)|(?<!\b(?:we|can|to) )(?:scratch|ignore|disregard) (?:that|this answer|the above)"
    r"|never ?mind|on second thought|\bcorrection:|just kidding|actually,? no\W*$"
)
_DENIED = regex.compile(
    rf"(?i)\b(?:answer|it)(?: is not| isn't|'s not| cannot be| can't be) {_VALUE}{_CLAUSE_END}"
    rf"|(?<![\w=+*/^-] ?[+*/=^-] ?|[\w.]){_SUBJECT} (?:is|was) {_WRONG}"
)
_IS = r"(?:'s| is| are| was| (?:should|must|has to) (?:\w+ly )?be)(?: actually| really| in fact)?:?"
_REPLACED = regex.compile(
    rf"(?i)(?:\b(?:wait|no(?! \d)|oops|actually|sorry|rather|instead|in fact)\b[\s,.:;!—-]*+(?:I think )?"
    rf"(?:(?:it|that|there|the (?:result|total|count|value|sum|number)){_IS} |make that |I mean )?"
    rf"|^[\W]*+(?:but )?(?:it|the (?:\w+ )?(?:result|total))(?:{_IS}| comes to) |another possibility is "
    rf"|\b(?:but|however)\b[^.!\n]*?\bso we get |\b(?:it|that) (?:should|must) (?:\w+ly )?be "
    rf"|\bit(?:'s| is) (?:actually|really) "
    rf"|\bthe (?:true|correct|actual|real|right) (?:answer|result|total|count|value|number|one){_IS} "
    rf"|\b(?:it|the answer) (?:could|might|may) (?:also |equally |just as well |well )?be ){_VALUE}{_CLAUSE_END}"
    rf"|(?<![\w.]){_SUBJECT} is "
    r"(?:the (?:right|correct) (?:one|answer|option|choice)|better\W*$)"
)
_TURNS = rf"(?:wait|oops|hmm+|actually|sorry|my (?:mistake|bad)|edit|let me correct|recheck\w*)\b|no,|{joined('turns')}"
_TURNED = regex.compile(rf"(?i){_SENTENCE_START}(?:{_TURNS}|that can't be)")
_RENAMED = regex.compile(rf"(?i:{_TURNS})\W*(?:[Ii]t{_IS}|I meant?) (?:the )?(?P<value>\p{{Lu}}\w+(?: \p{{Lu}}\w+)*)")
_LAST_VALUE = regex.compile(
    r"(?r)(?<![-=+*/×^<>\d.,] ?[$*]*|\b(?:by|of|than|not) )(?P<value>-?\d+(?:[.,/]\d+)*)(?: instead|, not \S+)?\W{0,6}"
)
"""One that ends the text, and is not the end of an equation as in a check."""
_CUES = frozenset(
    "wrong incorrect false no not t mistake misread miscounted miscalculated error wait oops actually sorry rather "
    "instead fact true correct real actual right really should must could might may back retract withdraw scratch "
    "ignore disregard mind nevermind thought kidding correction cannot faux falsch incorrecto but "
    "however hmm edit recheck rechecking bad possibility".split()
).union(words_of("turns"))
"""Without one of these words, no pattern above is tried."""
_FOREIGN_CUES = [word for word in (*words_of("turns"), "неверно") if not word.isascii()]
_WORDS = re.compile("[a-z]+")
_ANY_VALUE = regex.compile(r"\d++(?:[.,/]\d++)*+|(?<![\w\\])[B-H](?!\w)")
_CODE = regex.compile(r"(?s)```.*?(?:```|$)")

_CHECK = r"(?:also |first )?(?:re-?\w+|double|check|verify|confirm|make sure|try|think|look)"
_RESUMES = regex.compile(
    rf"(?i){_SENTENCE_START}(?:(?:but )?wait\b|{joined('turns')})|\b(?:hmm+|hold on|alternatively|let me(?! know)"
    rf"|let(?:'s| us)(?! see why)|(?:I|we) (?:still \w+|(?:should|need to|have to|must) {_CHECK}))\b"
)
_GOES_ON = regex.compile(rf"(?i){_SENTENCE_START}(?:next|now|then)\b(?![^.\n]*{_CHECK}\b)[^\n]*=")
_CONCLUDES = regex.compile(r"(?i)\d|\b(?:correct|right|works|holds|yes|checks out|confirm\w+|matches)\b")
_BROKEN_OFF = regex.compile(r"(?r)(?:[,=+(:]|\b(?:the|a|of|to|by|and|but|so|is|because|since|where|that|if|with|for))")
_SENTENCE_END = re.compile(r"[.!?。]\s+")
_GIVES_UP = regex.compile(
    r"(?i)\b(?:cannot|can't|could not|couldn't|unable|not sure|unsure|do(?: not|n't) know|give up|no idea)\b"
)


def is_withdrawn(answer: str, after: str, reader: Reader) -> bool:
    """Whether what follows an answer denies it, admits a mistake, or puts another in its place."""
    if len(after) > 2 * _NEAR_CHARS:
        after = f"{after[:_NEAR_CHARS]} 0. {after[-_NEAR_CHARS:]}"
    if "```" in after:
        after = _CODE.sub(" 0. ", after)
    words = _WORDS.findall(lower := after.lower())
    if _CUES.isdisjoint(words) and words[:1] != ["it"] and not any(map(lower.__contains__, _FOREIGN_CUES)):
        return False

    def is_other(value: str) -> bool:
        return not reader.same(plain(value), answer)

    for found in _CALLED_WRONG.finditer(after):
        last_value = _ANY_VALUE.findall(after, 0, found.start())[-1:]
        if found[0].endswith("false") and not is_other(r"\text{false}"):
            continue
        if found["which"] and not last_value and _WORDS.search(after, 0, found.start()):
            continue
        is_turn = (found["turn"] or "but").lower().startswith(("wait", "no", "oops", "hmm", "sorry"))
        if is_turn or not any(map(is_other, last_value)):
            return True
    if _ADMISSION.search(after) or any(not is_other(found["value"]) for found in _DENIED.finditer(after)):
        return True
    last = _LAST_VALUE.match(after) if _ANY_VALUE.search(answer) else None
    if last and _TURNED.search(after, 0, last.start()) and is_other(last["value"]):
        return True
    return any(is_other(found["value"]) for pattern in (_REPLACED, _RENAMED) for found in pattern.finditer(after))


def is_more_working(coda: str) -> bool:
    """Whether what follows a plain statement shows that it was only a stage."""
    coda = coda.strip()
    if len(coda) > MAX_CODA_CHARS or _BROKEN_OFF.match(coda) or _GOES_ON.search(coda):
        return True
    resumed = [*_RESUMES.finditer(coda)]
    return bool(resumed) and not (
        coda.endswith((".", "!", "✓", "✅", "$")) and _CONCLUDES.search(coda, resumed[-1].end())
    )


def ends_otherwise(answer: str, final: str, reader: Reader) -> bool:
    """Whether a reply that states no answer still ends on another value than its reasoning did, or on none."""
    sentences = _SENTENCE_END.split(final[-_NEAR_CHARS:])
    is_whole = final.endswith((".", "!", "。", "$", "*")) or len(final) < 100
    values = next(filter(None, map(_ANY_VALUE.findall, reversed(sentences))), []) if is_whole else []
    names_another = values and not any(reader.same(value, answer) or f"{{{value}}}" in answer for value in values[-9:])
    return bool(names_another or _GIVES_UP.search(sentences[-1])) or is_withdrawn(answer, final, reader)
