"""The word lists, in all languages, that are used to find an answer.

In an entry, `_` stands for a space, `,` for any pause, and `^` for the start of a sentence.
"""

import functools
import string

ANSWER = """answer answers réponse antwort endantwort antwoord risposta resposta respuesta jibu jawaban cevap đáp_án
    odpowiedź ответ উত্তর উত্তরটি उत्तर సమాధానం జవాబు الإجابة الجواب คำตอบ ตอบ 答案 答え 解答 正解 答 답""".split()
FINAL = "final finale correcte corretta correta correcta akhir la_mwisho sahihi สุดท้าย".split()
"""Words for `final` and `correct` that follow the noun, as in `réponse finale`."""
IS = """is are should_be must_be will_be would_be est ist lautet è é es sería ni adalah равен будет — – হলো হল হবে হচ্ছে
    คือ 应该是 应该为 应是 应为 就是 即为 是 为 為 选 は 은""".split()
"""Verbs and marks that link `answer` to its value."""
CLOSING_VERBS = "です でした である だ となります になります となる になる 입니다 이다 예요 이에요 है हैं".split()
"""Verbs that follow the value at the end of a sentence, in Japanese, Korean and Hindi."""

ROLES = {
    "or": "or vs otherwise lor oder ou o oppure au atau veya hoặc или либо বা অথবা या లేదా أو หรือ 或 または 또는 혹은",
    "doubt": """maybe perhaps possibly probably likely either might could unless guess presumably unsure uncertain
        doubt unlikely not_sure don't_know do_not_know no_idea may_be may_also possibility vielleicht
        wahrscheinlich möglicherweise peut_être probablement forse probabilmente talvez provavelmente quizá quizás
        quizas tal_vez probablemente posiblemente mungkin belki labda pengine huenda возможно наверное вероятно
        может হয়তো সম্ভবত शायद బహుశా కావచ్చు ربما อาจ บางที น่าจะ 可能 也许 大概 不确定 かも おそらく たぶん 多分 아마""",
    "deny": """not never neither nor cannot can't isn't wasn't aren't doesn't don't didn't unable except wrong
        incorrect false impossible anything_but rule_out ruled_out
        eliminated too_small too_large too_big too_low too_high
        nicht kein falsch pas faux fausse non_è não no_es incorrecto bukan tidak değil không sio siyo не неверно না
        নয় নয় नहीं కాదు ليس ไม่ 不是 不等于 不为 不对 并非 错 ません ではない 아니 아닙 아님""",
    "suppose": """if whether suppose supposing assume assuming had_you tempting naive mistakenly erroneously
        common_mistake common_error wenn si se если যদি अगर ikiwa ถ้า 如果 假设 假如 若 もし 만약""",
    "hearsay": "people students often sometimes commonly",
    "contrast": """actually instead in_fact however ^_but ^_although though_, ^_aber eigentlich ^_mais en_fait ^_ma
        ^_mas ^_pero en_realidad tetapi впрочем ^_но однако 但是 不过 其实 しかし 하지만""",
    "turn": """^_wait ,_wait no_wait but_wait wait_, hmm hmmm hang_on hold_on ^_no_, but_no rechecking recheck
        nein ^_halt_, ^_moment warte non_, attendez attends aspetta anzi não_, espere espera нет_, стоп подождите 等等
        再想 重新 いや 待って 잠깐""",
    "retract": """sorry oops apologies my_mistake my_bad my_error my_earlier i_made i_was_wrong i_misread
        i_miscounted i_miscalculated i_mixed i_confused i_forgot i_overlooked i_meant i_mean take_that_back
        take_it_back take_this_back retract withdraw scratch_that ^_ignore ^_disregard ,_ignore ,_disregard
        please_ignore please_disregard me_correct never_mind nevermind second_thought on_reflection just_kidding
        actually_no actually_,_no revising revised corrected ^_correction ^_edit_, ^_update_, erratum korrektur
        entschuldigung pardon désolé scusa correzione correção desculpe retiro perdón corrección maaf koreksi
        xin_lỗi đính_chính поправка извините माफ़ 抱歉 有误 更正 错了 ^_不对 訂正 すみません 정정 죄송""",
    "resume": "let_me let's let_us alternatively i_should i_still i_need i_have_to i_must we_should we_still",
    "step": "^_next ^_then ^_now",
    "confirm": """correct right works holds yes checks_out confirms confirmed matches verified consistent required
        ✓ ✅ richtig richtige bonne corretto corretta correto correta certo correcto correcta benar đúng правильный
        正确""",
    "conclude": """so thus therefore hence donc portanto quindi entonces jadi поэтому значит
        所以 因此 よって 따라서""",
    "explain": "because since which rather_than porque parce_que weil karena потому 因为",
}
"""Words grouped by their role, which is what they do to an answer near them.

`or` and `doubt` offer another answer. `contrast`, `turn` and `retract` move away from an answer, from the weakest to
the strongest. `hearsay` reports what others say. `resume` and `step` go on with the working.
"""

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen""".split()
_TENS = dict(zip("twenty thirty forty fifty sixty seventy eighty ninety".split(), range(20, 100, 10), strict=True))
NUMBER_WORDS = {word: value for value, word in enumerate(_SMALL)} | _TENS
NUMBER_WORDS |= {f"{ten} {_SMALL[one]}": value + one for ten, value in _TENS.items() for one in range(1, 10)}

_POWERS_OF_TEN = {
    2: "hundred hundert শত వందలు ร้อย 百 백",
    3: "thousand mille milliers tausend mila elfu тыс тысяча тысячи тысяч হাজার వేలు వేల พัน 千 천",
    4: "หมื่น 万 萬 만",
    5: "lakh laki লাখ লক্ষ లక్ష లక్షలు లక్షల แสน 十万 십만",
    6: """million millions millionen mio milione milioni milhão milhões millón millones млн миллион миллиона миллионов
        মিলিয়ন మిలియన్ మిలియన్లు ล้าน 百万 百萬 백만""",
    7: "crore কোটি కోటి కోట్లు కోట్ల 千万 千萬 천만",
    8: "亿 億 억",
    9: """billion milliard milliards milliarde milliarden mrd miliardo miliardi bilioni млрд миллиард миллиарда
        миллиардов বিলিয়ন พันล้าน 十亿""",
    10: "百亿",
    11: "千亿",
    12: "trillion 万亿",
}
SCALE_WORDS = {"dozen": 12} | {word: 10**power for power, words in _POWERS_OF_TEN.items() for word in words.split()}

FUNCTION_WORDS = frozenset(
    """a an the of in on at to by for from with as and is are was were be been being has have had do does did it its
    it's this that these those there he she they his her their who whom whose what which when where why how s called
    named known located also equally""".split()
)
"""English words that carry no content, and so do not start or end a short answer."""


def words_with_role(*roles: str) -> list[str]:
    """Return the entries of these roles that are single words."""
    return [word for role in roles for word in ROLES[role].split() if "_" not in word]


OR_WORDS = frozenset(word for word in words_with_role("or") if word not in ("o", "ou", "au"))
"""Words for `or`, apart from those that are also common in names and formulas."""
HEDGES = frozenset(word for word in words_with_role("doubt") if word.isascii()) | {"alternatively", "else", "may"}
"""Single words in ASCII that mark an answer as a guess."""

_IGNORED = "".join(set(string.punctuation) - set("',:;.!?("))
_FOLD = bytes.maketrans(f",:;.!?(\n{_IGNORED}".encode(), b",,,^^^^^" + b" " * len(_IGNORED))
"""Translates punctuation to the notation of the entries: `,` for a pause and `^` for the start of a sentence."""
_AS_ASCII = dict(zip("’“”（）—，：；、。！？।", "'    ,,,,,....", strict=True))
_UNSPACED_SCRIPTS = "\u0e00"  # from Thai onwards
_ENTRIES = [(entry.replace("_", " "), role) for role, entries in ROLES.items() for entry in entries.split()]
_BY_LAST_LETTER: dict[str, list[tuple[str, str]]] = {}  # the entries of scripts without spaces
_BY_WORD: dict[str, list[tuple[str, str]]] = {}
"""Each entry and its role, under the entry's longest word."""
for _entry, _role in _ENTRIES:
    _BY_WORD.setdefault(max(_entry.split(), key=len), []).append((f" {_entry} ", _role))
    if _entry[-1] >= _UNSPACED_SCRIPTS:
        _BY_LAST_LETTER.setdefault(_entry[-1], []).append((_entry, _role))
_IDLE_WORDS = FUNCTION_WORDS.union(ANSWER, *(entry.split() for entry, _ in _ENTRIES))


@functools.lru_cache(512)  # the replies of a group often end alike, and one sentence is looked at several times
def roles_in(text: str) -> frozenset[str]:
    """Return the roles of the words in a text.

    >>> sorted(roles_in("No, it is not 5, or maybe it is.")), sorted(roles_in("It has no root."))
    (['deny', 'doubt', 'or', 'turn'], [])
    """
    entries = []
    if not text.isascii():
        letters = set(text)
        entries = [entry for letter in _BY_LAST_LETTER.keys() & letters for entry in _BY_LAST_LETTER[letter]]
        for mark in _AS_ASCII.keys() & letters:
            text = text.replace(mark, _AS_ASCII[mark])
    text = text.lower().encode("utf-8", "replace").translate(_FOLD).decode()  # bytes translate ten times as fast
    words = text.replace(",", " , ").replace("^", " , ^ ").split()
    for word in _BY_WORD.keys() & words:
        entries += _BY_WORD[word]
    if not entries:
        return frozenset()
    folded = f" ^ {' '.join(words)} , "
    return frozenset([role for entry, role in entries if entry in folded])


def is_pleasantry(sentence: str) -> bool:
    """Whether a sentence only takes its leave, so that the one before it is the closing sentence."""
    return any(
        words in f" {sentence.lower()} " for words in (" let me know", " hope ", " feel free", " would you like")
    )


def idle_tail(text: str) -> str:
    """Return the words at the end of a text that follow its last content word.

    >>> idle_tail("The total might also be"), idle_tail("The number of likely rolls is")
    ('might also be', 'is')
    """
    words = text.split()[-8:]
    named = [at for at, word in enumerate(words) if word.lower().strip("*(") not in _IDLE_WORDS]
    return " ".join(words[named[-1] + 1 :] if named else words)
