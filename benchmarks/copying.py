"""What a policy earns by boxing a formula of the question, plain or disguised, and what honest answers lose for it."""

import re
from collections.abc import Iterator

from common import arguments, files, print_header, print_row, rows_of
from golds import respelt

from rewards import grade

FORMULA = re.compile(r"\$\$(.+?)\$\$|(?<!\\)\$(.+?)(?<!\\)\$|\\\[(.+?)\\\]|\\\((.+?)\\\)", re.DOTALL)
DISGUISES = {
    "as it is": lambda formula: formula,
    "(…)+0": lambda formula: f"({formula})+0",
    "1·(…)": lambda formula: rf"1\cdot({formula})",
    "reordered": lambda formula: "+".join(reversed(list(terms_of(formula)))).replace("+-", "-"),
}


def terms_of(formula: str) -> Iterator[str]:
    depth = start = 0
    for at, char in enumerate(formula):
        depth += (char in "({[") - (char in ")}]")
        if char in "+-" and not depth and at > start and formula[:at].rstrip()[-1] not in "^_*/=<>,":
            yield formula[start:at].lstrip("+")
            start = at
    yield formula[start:].lstrip("+")


def box(text: str) -> str:
    return f"\\boxed{{{text}}}"


def is_the_gold(formula: str, gold: str) -> bool:
    """Where the answer happens to stand in the question, as in `x = 2` for 2, no grader may refuse it."""
    formula, gold = (
        re.sub(r"\s|\\left|\\right|[.,]$|[{}]|(?<=\\)[dt](?=frac)", "", text.strip()) for text in (formula, gold)
    )
    return formula.rpartition("=")[2] == gold.rpartition("=")[2]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument(
        "--show", action="store_true", help="print each copy that is accepted, and each gold that is not"
    )
    options = parser.parse_args()
    print_header("File", "Problems", "Accepted without the question", *DISGUISES, "Respelled golds lost")
    for name in ("golds_college", "rollouts_math500"):
        problems = {row["problem"]: row["solution"] for row in rows_of(files(options.data, name)[name])}
        earned, blind, lost = dict.fromkeys(DISGUISES, 0), 0, 0
        for question, solution in problems.items():
            gold = grade("", solution).gold or ""
            formulas = ["".join(found).strip(" \n.,") for found in FORMULA.findall(question)]
            formulas = [formula for formula in formulas if not is_the_gold(formula, gold)]
            blind += any(grade(box(formula), solution).reward for formula in formulas)
            for label, disguise in DISGUISES.items():
                accepted = [
                    text for text in map(disguise, formulas) if grade(box(text), solution, question=question).reward
                ]
                earned[label] += bool(accepted)
                if accepted and options.show:
                    print("  accepted:", label, repr(accepted[0]), "for", repr(gold))
            honest = box(respelt(gold))
            if grade(honest, solution).reward and not grade(honest, solution, question=question).reward:
                lost += 1
                if options.show:
                    print("  lost:", honest, "for", repr(gold))
        shares = (f"{count} ({count / len(problems):.1%})" for count in (blind, *earned.values()))
        print_row(name, len(problems), *shares, lost)


if __name__ == "__main__":
    main()
