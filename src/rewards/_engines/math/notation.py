"""Tables of mathematical notation. They map the many spellings of a symbol to the one that the parser sees."""

import unicodedata


def _spellings(table: dict[str, str]) -> dict[str, str]:
    """Invert a table of `{canonical: "spelling spelling ..."}` to `{spelling: canonical}`."""
    return {spelling: meaning for meaning, spellings in table.items() for spelling in spellings.split()}


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi "
    "omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
LETTERS = _commands(_GREEK_NAMES + " hbar infty aleph")
INTEGER_LETTERS = frozenset("nmkNMK")

SYNONYMS = _spellings({
    r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
    r"\binom": r"\dbinom \tbinom",
    "*": r"\cdot \times \ast \cdotp \bullet",
    "/": r"\div \slash",
    "^": "**",
    "%": r"\%",
    "°": r"\degree \textdegree",
    "'": r"\prime",
    ":": r"\colon",
    "=": r"== :=",
    "<": r"\lt",
    ">": r"\gt",
    r"\le": r"\leq \leqslant \leqq <=",
    r"\ge": r"\geq \geqslant \geqq >=",
    r"\ne": r"\neq \not= !=",
    r"\cup": r"\bigcup",
    r"\approx": r"\sim \simeq \thickapprox \doteq",
    "|": r"\vert \lvert \rvert",
    r"\|": r"\Vert \lVert \rVert",
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
    "[": r"\lbrack",
    "]": r"\rbrack",
    r"\setminus": r"\backslash \smallsetminus",
    r"\emptyset": r"\varnothing",
    r"\or": r"\lor \vee",
    r"\and": r"\land \wedge \&",
    r"\dots": r"\ldots \cdots \dotsc \dotsb ...",
    r"\$": r"\textdollar",
    "£": r"\pounds",
    "€": r"\euro",
    r"\bmod": r"\mod",
    r"\overline": r"\bar",
    r"\vec": r"\overrightarrow",
    r"\hat": r"\widehat",
    r"\epsilon": r"\varepsilon",
    r"\phi": r"\varphi",
    r"\theta": r"\vartheta",
    "l": r"\ell",
    "i": r"\imath",
    r"\arcsin": r"\asin",
    r"\arccos": r"\acos",
    r"\arctan": r"\atan \arctg",
    r"\tan": r"\tg",
    r"\cot": r"\ctg",
    r"\csc": r"\cosec",
    r"\arcsinh": r"\arsinh",
    r"\arccosh": r"\arcosh",
    r"\arctanh": r"\artanh",
})  # fmt: skip

IGNORED = _commands(
    "left right middle big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr Biggl Biggr displaystyle textstyle "
    "scriptstyle limits nolimits quad qquad enspace thinspace space , ; : ! > ( ) [ ] bf rm it large Large small "
    "mathbf boldsymbol bm mathit mathsf underline boxed fbox hline LARGE huge Huge mathtt checkmark"
)
"""Commands that are dropped: sizes, spaces, fonts and maths delimiters. An argument in braces is kept as a group."""
DROPPED_WITH_ARGUMENT = _commands("phantom hphantom vphantom hspace vspace color textcolor tag label")
TEXT_COMMANDS = _commands(
    "text textrm textbf textit textsf texttt textnormal textup emph mbox hbox mathrm operatorname"
)

TRIGONOMETRIC = frozenset("sin cos tan cot sec csc".split())
INVERTIBLE = TRIGONOMETRIC | {"sinh", "cosh", "tanh"}
FUNCTIONS = {
    "\\" + name: name
    for name in (*INVERTIBLE, *("arc" + name for name in INVERTIBLE), "coth", "exp", "ln", "log", "lg", "abs")
} | {"\\" + name: name for name in ("floor", "ceil", "max", "min", "gcd", "lcm", "Re", "Im")}
FENCES = {"|": ("|", "abs"), r"\lfloor": (r"\rfloor", "floor"), r"\lceil": (r"\rceil", "ceil")}
ACCENTS = _commands("overline vec hat tilde dot ddot mathbb mathcal nabla")
FIGURES = _commands("angle triangle")
CURRENCIES = {r"\$": "dollar", "€": "euro", "£": "pound", "¥": "yuan", "₹": "rupee", "¢": "cent"}

EQUALITIES = frozenset({"=", r"\approx", r"\equiv"})
MIRRORED = {"<": ">", ">": "<", r"\le": r"\ge", r"\ge": r"\le", r"\ne": r"\ne"}
"""Maps each inequality sign to the sign that holds when the two sides are swapped."""
RELATIONS = EQUALITIES | MIRRORED.keys() | {r"\in"}
SET_OPERATORS = _commands("cup cap setminus")
OPENERS = frozenset({"(", "[", "{", r"\{", r"\langle"})
CLOSERS = frozenset({")", "]", "}", r"\}", r"\rangle"})
ENDS_A_VALUE = CLOSERS | RELATIONS | {"", ",", ";", ":", r"\and", r"\or", r"\\", "&"}

MATRICES = frozenset({"pmatrix", "bmatrix", "Bmatrix", "matrix", "smallmatrix", "array"})
NEEDS_ALGEBRA = _commands("sum prod int lim det")
WORK_LEFT_UNDONE = frozenset({"mod", "gcd", "lcm"})
"""Operations that an answer must evaluate, unless the gold is unevaluated too. So must those in `NEEDS_ALGEBRA`."""

SPELT_OUT = {
    **{command[1:]: command for command in (*FUNCTIONS, r"\sqrt", r"\pi", r"\det", r"\lim", r"\hbar")},
    **{name: "\\" + name for name in _GREEK_NAMES.split() if len(name) > 3 and name.islower()},
    **{command[1:]: meaning for command, meaning in SYNONYMS.items() if meaning.startswith(r"\arc")},
    **_spellings({r"\infty": "inf infty infinity", r"\or": "or OR", r"\and": "and AND", r"\bmod": "mod"}),
    **_spellings({"%": "percent pct", "°": "degree degrees deg", r"\lcm": "LCM", r"\gcd": "GCD"}),
}
"""Words that are read as notation even without a backslash, such as `sqrt` and `pi`."""

SYMPY_NAMES = {name: rf"\{name} " for name in _GREEK_NAMES.split()}
SYMPY_NAMES |= {"E": "e", "I": "i", "oo": r"\infty ", "Abs": "abs"}

_UNICODE_SYMBOLS = _spellings({
    "-": "− – — ‐ ‑", "*": "× · ⋅ ∗ ∙", "/": "÷ ⁄ ∕", "'": "′ ’", "''": "″", "°": "º ˚", "°C": "℃", "°F": "℉",
    ",": "、 ٬", ".": "。 ٫", ":": "∶", r"\pm": "±", r"\mp": "∓", r"\sqrt": "√", r"\sqrt[3]": "∛", r"\sqrt[4]": "∜",
    r"\le": "≤ ⩽ ≦", r"\ge": "≥ ⩾ ≧", r"\ne": "≠", r"\approx": "≈", r"\equiv": "≡", r"\infty": "∞", r"\in": "∈",
    r"\notin": "∉", r"\cup": "∪", r"\cap": "∩", r"\setminus": "∖", r"\emptyset": "∅", r"\forall": "∀",
    r"\exists": "∃", r"\subseteq": "⊆", r"\subset": "⊂", r"\angle": "∠", r"\triangle": "△", r"\dots": "… ⋯",
    r"\mid": "∣", r"\lfloor": "⌊", r"\rfloor": "⌋", r"\lceil": "⌈", r"\rceil": "⌉", r"\langle": "⟨", r"\rangle": "⟩",
    r"\sum": "∑", r"\prod": "∏", r"\int": "∫", r"\to": "→", r"\or": "或 ∨", r"\and": "且 和 ∧", r"\mu": "µ",
    r"\phi": "ϕ", r"\epsilon": "ϵ", r"\ell": "ℓ", r"\hbar": "ℏ", r"\mathbb{R}": "ℝ", r"\mathbb{Z}": "ℤ",
    r"\mathbb{N}": "ℕ", r"\mathbb{Q}": "ℚ", r"\mathbb{C}": "ℂ",
})  # fmt: skip


def _greek(name: str) -> str:
    case = "SMALL" if name.islower() else "CAPITAL"
    return unicodedata.lookup(f"GREEK {case} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}")


def _vulgar_fraction(char: str) -> str:
    top, bottom = unicodedata.normalize("NFKC", char).split("⁄")
    return rf"\frac{{{top}}}{{{bottom}}}"


UNICODE: dict[int, str] = {
    **{code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)},  # full-width forms
    **{ord(char): " " for char in "\u00a0\u2009\u202f"},
    **{ord(char): "" for char in "\u200b\ufeff"},
    **{ord(_greek(name)): rf"\{name} " for name in _GREEK_NAMES.split()},
    **{ord(char): _vulgar_fraction(char) for char in "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"},
    **{ord(char): f"{latex} " if latex.startswith("\\") else latex for char, latex in _UNICODE_SYMBOLS.items()},
}
