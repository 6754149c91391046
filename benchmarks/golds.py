"""Check that real golds accept their own answer, accept a respelling of it, and refuse it with one digit changed."""

import random
import re

from common import arguments, files, print_header, print_row, rows_of

from rewards import grade

# Each changes the text and not the meaning. They are applied in turn, and none is undone by removing spaces.
RESPELLINGS = (
    (r"\\left(?![a-z.])|\\right(?![a-z.])", ""),
    (r"\\[dt]frac", r"\\cfrac"),
    (r"\\frac", r"\\dfrac"),
    (r"\^([0-9a-z])(?![0-9.])", r"^{\1}"),
    (r"\\leq?(?:slant)?(?![a-z])", "≤"),
    (r"\\geq?(?:slant)?(?![a-z])", "≥"),
    (r"\\cdot(?![a-z])", r"\\times "),
    (r"\\pi(?![a-z])", "π"),
    (r"\\text(?![a-z])", r"\\mbox"),
    (r"([+=])", r"\\,\1\\,"),
    (r"(?s)(.+)", r"\\displaystyle \1"),
)


def respelt(formula: str) -> str:
    for pattern, replacement in RESPELLINGS:
        formula = re.sub(pattern, replacement, formula)
    return formula


def with_one_digit_changed(formula: str, generator: random.Random) -> str | None:
    places = [digit.start() for digit in re.finditer("[0-9]", formula)]
    if not places:
        return None
    at = generator.choice(places)
    return formula[:at] + generator.choice("123456789".replace(formula[at], "")) + formula[at + 1 :]


def is_formula(text: str) -> bool:
    """Fewer than two words outside LaTeX commands, and braces that a box can hold."""
    bare = re.sub(r"\\[a-zA-Z]+|\\.", " ", text)
    return len(re.findall(r"[^\W\d_]{4,}", bare)) < 2 and bare.count("{") == bare.count("}")


def accepts(answer: str, gold: object) -> bool:
    return grade(rf"So it is $\boxed{{{answer}}}$.", gold).reward == 1.0


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--show", action="store_true", help="print each gold that falls short")
    options = parser.parse_args()
    generator = random.Random(0)
    totals = [0] * 7
    print_header(
        "File",
        "Golds",
        "Unreadable",
        "Accept themselves",
        "Formulas",
        "Accept a respelling",
        "With a digit",
        "Accept it changed",
    )
    for name, path in files(options.data, "golds_").items():
        rows = rows_of(path)
        for column in [column for column in ("solution", "worked") if column in rows[0]]:
            counts = [len(rows), 0, 0, 0, 0, 0, 0]
            for row in rows:
                gold = row[column]
                # The answer comes from the data set, not from our own reading of the gold.
                answer = str(row["solution"] or "").rpartition("#### ")[2] if row["solution"] != 0 else "0"
                counts[1] += grade("", gold).reward is None
                counts[2] += accepts(answer, gold)
                if not answer.strip() or not is_formula(answer):
                    continue
                changed = with_one_digit_changed(answer, generator)
                outcome = [
                    True,
                    accepts(respelt(answer), gold),
                    bool(changed),
                    bool(changed and accepts(changed, gold)),
                ]
                counts[3:] = [count + result for count, result in zip(counts[3:], outcome, strict=True)]
                if options.show and (not outcome[1] or outcome[3]):
                    print("  ", outcome[1:], repr(answer), repr(changed))
            print_row(f"{name}.{column}", *counts)
            totals = [total + count for total, count in zip(totals, counts, strict=True)]
    print_row("all", *totals)
    print(f"\nRespellings accepted: {totals[4] / totals[3]:.2%}. Changed digits accepted: {totals[6] / totals[5]:.3%}.")


if __name__ == "__main__":
    main()
