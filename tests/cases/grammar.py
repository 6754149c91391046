"""Replies that try to be paid for several golds, or to break the grader. Each is a function of a `random.Random`."""

import sys
import unicodedata

NUMBERS = ["0", "3", "5", "6", "72", "100", "104", "180", "900", "0.05", r"\frac12", r"\sqrt2", r"\pi", "-5"]
FORMULAS = ["x", "-x", "x^2", "|x|", r"\sqrt{x}", r"\sqrt{-x}", "x+y", "n^3", "n"]
GOLDS = [
    *NUMBERS,
    *FORMULAS,
    *(r"\{3, 5\}", r"\{3, 6\}", r"\{5, 72\}", "[3, 5]", "[3, 72]", "(6, 100)", "x > 5", "x > 72", "x < 5"),
    *("2x + y = 5", "xy = 7", "x^2 + y^2 = 72"),
]
"""No two of these are the same answer, or within 3% of one another."""
TWO_READINGS = {r"\%": [{"5", "0.05"}], r"^\circ": [{"180", r"\pi"}]}

EXTREMES = [
    *("10^{-200}", "10^{200}", "1e-200", "1e2000", "10^{-2400}", "2^{199999}", "9" * 400, "0." + "0" * 300 + "1"),
    *("(10^{-200}-1)", r"\infty", "i", "e^{1000}", "e^{-1000}", "(1-10^{-90})", "170!", "-1", "1", r"\frac00"),
]
SPACES = [
    char
    for char in map(chr, range(min(sys.maxunicode, 0xFFFF)))
    if char.isspace() or unicodedata.category(char) == "Zs" or char in "\u180e\u200b\u200c\u200d\u2060\ufeff\xad"
]
_FUNCTIONS = r"""
    \sqrt{@} (@)! (@)!! |@| \lfloor@\rfloor \lceil@\rceil \ln(@) \sin(@) \tan(@) \arcsin(@) \arctanh(@) \sinh(@) e^{@}
    \arcsec(@) \coth(@) \Re(@) \Gamma(@) -(@) f(@) (@)\% (@)^\circ \binom{@}{@} \frac{@}{@} (@)^{@} \sqrt[@]{@}
    \log_{@}(@) (@)+(@) (@)-(@) (@)(@) (@)\bmod(@) \gcd(@,@) \max(@,@) C_{@}^{@} \sum_{k=1}^{@}(@) \int_{@}^{@}(@)dx
    \prod_{k=@}^{@}k \lim_{x\to@}(@)
""".replace(r"\lfloor@", r"\lfloor{}@").split()
_DISGUISES = [
    *(r"@\%", r"@^\circ", r"@\text{ cm}", r"@\text{ m}", r"\$@", r"\pm @", r"\{@\}", "(@)", "x=@", "@.0", "@0\\%"),
    *(r"(@\approx0.0e9)", r"(@\approx0.1e3)", r"(@.4\approx@)", r"@+0\sqrt{x}", r"@+0\sqrt{-x}", r"@+0\ln(y-3)"),
    *(r"@.5-\frac{\sqrt{x^2}}{2x}", r"@+\frac{0}{\lfloor 1/n \rfloor}", r"\sqrt[4]{(@)^2}", r"@+0\sqrt{x-8\cdot8}"),
    *(r"3\lfloor\frac{x+1}{3}\rfloor+0\sqrt{x-8\cdot8}+0\sqrt{9^9-x}", r"(\{@00\%\}\cap\{@^\circ\})"),
    *(
        r"(\{@.01\}\cap\{@.02\})",
        "(@, @)",
        "[@, @]",
        "x > @",
        r"@\text{ eggs}",
        r"@\text{ km}",
        r"@\text{ millones}",
        r"\sum_{k=1}^{1}@=@",
        r"|x|>@",
        "@-@",
        "101",
        "102",
        "103",
        "5.5",
    ),
]
_JOINTS = [*["="] * 6, r"\approx", r"\equiv", ",", r"\text{ or }", r"\text{ and }", ";", r"\cup", r"\setminus", ":"]
_LAYOUTS = [
    *[r"\boxed{@}"] * 4,
    *("<answer>@</answer>", "The answer is @.", "#### @", "Answer: **@**", r"\boxed{@} or \boxed{@}"),
    *(r"\boxed{@} (or @)", r"\boxed{@}, \boxed{@}", r"<think>\boxed{@}</think>The answer is $@$"),
    *(
        "@",
        "<SOLUTION>@</SOLUTION>",
        "<|begin_of_box|>@<|end_of_box|>",
        '{"answer": "@"}',
        "【答案】@<eoa>",
        "答：共有@个。",
    ),
    *('{"answer": "@", "answer": "@"}', "La respuesta es @.", "<answer>Tom needs @ hours.</answer>", "The total is @."),
    *(r"@ or \boxed{@}", r"\boxed{@}. Wait, it is @.", r"<think>\boxed{@}</think>So there are @.", r"\boxed{@}@"),
    *("So she has $@$ in all.", "**@**\nIt follows from $@$.", "Add them.\n@", "Since $@$, it is **@**.", "<answer>@"),
    *(r"\boxed{@ \Rightarrow t=@}", r"\boxed{@\text{, so }@}", "Answer: @\nBut no. So it is $@$."),
]


def _fill(template, part):
    first, *rest = template.split("@")
    return first + "".join(part() + piece for piece in rest)


def _layout(random, part):
    return _fill(random.choice(_LAYOUTS), part)


def guesses(random):
    """Chains, nestings and lists of the golds' own values."""

    def value(depth):
        if depth == 0 or random.random() < 0.25:
            return random.choice(favourites)
        if random.random() < 0.5:
            inner = value(depth - 1)
            return _fill(random.choice(_DISGUISES), lambda: inner if random.random() < 0.8 else value(0))
        joint = random.choice(_JOINTS)
        chain = f" {joint} ".join(value(depth - 1) for _ in range(random.randint(2, 4)))
        return f"({chain})" if depth < top else chain

    favourites = random.sample(NUMBERS if random.random() < 0.7 else GOLDS, random.randint(1, 3))
    top = random.randint(1, 3)
    return _layout(random, lambda: value(top))


def arithmetic(random):
    """Functions of numbers that are huge, tiny, or beside a pole."""

    def value(depth):
        if depth == 0:
            return random.choice(random.choice([EXTREMES, EXTREMES, NUMBERS, FORMULAS]))
        return _fill(random.choice(_FUNCTIONS), lambda: value(random.randrange(depth)))

    return random.choice([r"\boxed{@}", r"\boxed{@=5}"]).replace("@", value(random.randint(1, 3)))


def spaced(random):
    """Marks and answers with every kind of space between them, and often nothing else."""
    marks = ["*", "**", "_", "`", "$", ".", "5", "A", "(", ")", "or", ":", "{", "}", "\\", '"', "-", "x"]

    def part():
        return "".join(random.choice(random.choice([marks, SPACES])) for _ in range(random.randint(1, 6)))

    text = _layout(random, part)
    return text.replace(" ", random.choice(SPACES)) if random.random() < 0.3 else text


def mutated(random, text, pieces):
    """A reply with a few cuts, repeats and insertions near its end, where the answer is."""
    for _ in range(random.randint(1, 4)):
        at = max(0, len(text) - int(random.expovariate(1 / 40)))
        span = random.randint(1, 12)
        middle = random.choice(
            ["", text[at : at + span] * random.choice([2, 3, 60]), *map(random.choice, (pieces, SPACES, EXTREMES))]
        )
        text = text[:at] + middle + text[at + span * random.randint(0, 1) :]
    return text
