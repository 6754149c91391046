"""How each language states an answer, and which of its words scale a number or put it in doubt."""

from typing import NamedTuple


class Language(NamedTuple):
    needles: tuple[str, ...]
    """In lower case. A text without any of them has no statement, and is not searched."""
    statement: str
    """A pattern for what leads in to an answer. A group called `stated` is the answer itself."""
    scales: str
    """Words that multiply a number, each with its power of ten."""
    doubts: str
    """Hedges, negations, suppositions, and scale words that are ambiguous."""
    ending: str = ""
    """A pattern for the verb that closes a statement."""
    ors: str = ""
    """Words that stand between two guesses."""
    turns: str = ""
    """Words that start a sentence which goes back on an answer."""
    denies: str = ""
    """Words that deny the value after them, with `_` for a space."""
    denies_after: str = ""


_UNSPACED_SCRIPTS = "\u0e00"  # from Thai onwards
_COLON = r"[*_\s]*+[:：]"
_LETTER = r"[*(（]*+(?P<stated>(?-i:[A-J]))[*)）]*+"
_IS = r"(?:is|are|(?:should|must|will|would)\ be)\b"
_ENGLISH = rf"""
    \#{{4}}[ \t]*+
  | (?<![a-z])answers?
    (?: [*_}}\ ]*+[:=：]
      | (?<=(?:^|\n)\W{{0,12}}(?:final\ )?answer)(?:[*\ \r]*+\n|\.\ )
      | (?:\ (?:to|for|of|in|as|rounded)\ [^.\n$]{{1,60}}?,?)?[*}}]*+\ {_IS}
        (?:,?\ (?:therefore|thus|then|indeed|simply|just|actually|equal\ to)\b,?)?
    )
  | \b(?:correct|right|best|final)\ (?:option|choice)(?:{_COLON}|[*]*+\ {_IS})
  | \b(?:I|we)(?:\ would|\ will|'d|'ll)?\ choose(?=\ (?:option\ )?[*(]*+(?-i:[A-J])\b(?!\ (?!because|since)[a-z]|\ ?=))
  | \b(?:option|choice)\ {_LETTER}\ is\ (?:the\ )?(?:correct|right)(?:\ (?:answer|option|choice|one))?
    (?=[.!\n]|$|,?\ (?:because|since)\b)
"""

LANGUAGES = {
    "English": Language(("answer", "####", "option", "choice", "choose"), _ENGLISH, "", ""),
    "Bengali": Language(
        ("উত্তর",), rf"উত্তর(?:টি)?(?:{_COLON}|\ (?:হলো|হল|হবে|হচ্ছে))",
        "শত=2 হাজার=3 লাখ=5 লক্ষ=5 মিলিয়ন=6 কোটি=7 বিলিয়ন=9", "না নয় নয় বা অথবা হয়তো সম্ভবত যদি বেশি কম অর্ধেক",
        ors="বা অথবা",
    ),
    "Chinese": Language(
        ("答", "选", "選", "结果"),
        rf"""答案】 | 答案(?:应该?|就|即)?[是为為选]? | 答{_COLON} | (?:最终|最后|所以|因此)，?的?结果[是为]
           | (?:故|应该?|所以|因此，?|本题)[选選]择?(?=[:：\s*$(（]*+(?-i:[A-J])) | 正确的?选项[是为]
           | (?<![和、与A-J])选项\ ?{_LETTER}\ ?(?:是对的|是正确的|正确)(?=[。.]?\s*$)""",
        "百=2 千=3 万=4 萬=4 十万=5 百万=6 百萬=6 千万=7 千萬=7 亿=8 億=8 十亿=9 百亿=10 千亿=11 万亿=12",
        "不 非 没 错 或 可能 也许 大概 如果 假设 假如 若 以上 以下 以内 左右 多 余 至少 半 兆 分之 倍的 "
        "十 大于 小于 超过 少于 的平方 的立方 负",
        ors="或者 或", turns="等等 不对 错了 抱歉 更正", denies="不是 不等于 不为", denies_after="不对 是错",
    ),
    "French": Language(
        ("réponse",), rf"\bréponse(?:\ (?:finale|correcte))?(?:{_COLON}|\ est\b(?:\ donc)?)",
        "mille=3 milliers=3 millions=6 milliard=9 milliards=9",
        "pas non ou peut être probablement environ moins centaines dizaines douzaines demi faux fausse",
        ors="ou", turns="non attendez attends pardon", denies="pas",
    ),
    "German": Language(
        ("antwort",), rf"\b(?:end)?antwort(?:{_COLON}|\ (?:ist|lautet)\b(?:\ also)?)",
        "hundert=2 tausend=3 millionen=6 mio=6 milliarde=9 milliarden=9 mrd=9",
        "nicht kein oder vielleicht wahrscheinlich möglicherweise wenn falsch billionen dutzend mehr weniger halb "
        "über unter zehntel hundertstel viertel drittel tsd",
        ors="oder", turns="nein moment warte", denies="nicht", denies_after="ist_falsch",
    ),
    "Italian": Language(
        ("risposta",), rf"\brisposta(?:\ (?:finale|corretta))?(?:{_COLON}|\ è)",
        "mila=3 milione=6 milioni=6 miliardo=9 miliardi=9", "oppure forse probabilmente",
        ors="oppure o", turns="aspetta anzi", denies="non_è",
    ),
    "Japanese": Language(
        ("答", "正解"), rf"(?:答え|解答|正解)(?:は、?|{_COLON})", "",
        "ない ません なく かも おそらく たぶん 多分 または もし 未満 くらい ぐらい ほど マイナス",
        r"です|でした|である|だ|[とに]なります|[とに]なる",
        ors="または", turns="いや 待って", denies_after="ではありません ではない",
    ),
    "Korean": Language(
        ("답",), rf"답(?:은|{_COLON})", "백=2 천=3 만=4 십만=5 백만=6 천만=7 억=8",
        "아니 아닙 아님 않 또는 혹은 아마 만약 이상 이하 정도 쯤 조", r"입니다|이다|예요|이에요",
        ors="또는 혹은", turns="아니 잠깐", denies_after="이_아닙 가_아닙 이_아니 가_아니",
    ),
    "Portuguese": Language(
        ("resposta",), rf"\bresposta(?:\ (?:final|correta))?(?:{_COLON}|\ é)", "milhão=6 milhões=6",
        "não talvez provavelmente bilhão bilhões",
        ors="ou", turns="não espere", denies="não_é",
    ),
    "Russian": Language(
        ("ответ",), rf"\bответ(?:{_COLON}|\ [—–-]\ |\ (?:равен|будет)\b)",
        "тыс=3 тысяча=3 тысячи=3 тысяч=3 млн=6 миллион=6 миллиона=6 миллионов=6 "
        "млрд=9 миллиард=9 миллиарда=9 миллиардов=9",
        "не нет или либо возможно наверное вероятно может если неверно больше меньше более менее сотен сотни трлн "
        "половиной минус квадрате кубе десятых сотых",
        ors="или либо", turns="нет стоп подождите", denies="не",
    ),
    "Spanish": Language(
        ("respuesta",), rf"\brespuesta(?:\ (?:final|correcta))?(?:{_COLON}|\ (?:es|sería)\b(?:\ la\b(?:\ opción)?)?)",
        "millón=6 millones=6",
        "quizá quizás quiza quizas tal vez probablemente posiblemente si incorrecto mil billón billones "
        "cientos docenas más menos medio decenas",
        ors="o", turns="espera perdón", denies="no_es",
    ),
    "Swahili": Language(
        ("jibu",), rf"\bjibu(?:\ (?:la\ mwisho|sahihi))?(?:{_COLON}|\ ni\b)", "elfu=3 laki=5 bilioni=9",
        "sio siyo labda pengine huenda ikiwa mia nusu zaidi",
        ors="au", denies="sio siyo",
    ),
    "Telugu": Language(
        ("సమాధానం", "జవాబు"), rf"(?:సమాధానం|జవాబు)(?:{_COLON}|(?=\ [-$\\*\d]))",
        "వందలు=2 వేలు=3 వేల=3 లక్ష=5 లక్షలు=5 లక్షల=5 మిలియన్=6 మిలియన్లు=6 కోటి=7 కోట్లు=7 కోట్ల=7", "కాదు లేదా బహుశా కావచ్చు",
        ors="లేదా", denies_after="కాదు",
    ),
    "Thai": Language(
        ("ตอบ",), rf"คำตอบ(?:สุดท้าย)?\ ?(?:คือ|{_COLON})|ตอบ{_COLON}", "ร้อย=2 พัน=3 หมื่น=4 แสน=5 ล้าน=6 พันล้าน=9",
        "ไม่ หรือ อาจ บางที น่าจะ ถ้า กว่า ครึ่ง",
        ors="หรือ", denies="ไม่ใช่",
    ),
}  # fmt: skip

SCALES = {
    word: 10 ** int(power)
    for language in LANGUAGES.values()
    for word, power in (scale.split("=") for scale in language.scales.split())
}


def words_of(field: str) -> list[str]:
    """The words of one field, in all languages."""
    return [word for language in LANGUAGES.values() for word in getattr(language, field).split()]


def joined(field: str) -> str:
    """A pattern for any of those words, whole where its script has spaces."""
    words = dict.fromkeys(word.replace("_", r"\ ") for word in words_of(field))
    return "|".join(rf"\b{word}\b" if word[0] < _UNSPACED_SCRIPTS else word for word in words)
