"""`binary_code_reward` on stored programs of the code data sets, beside the verdict of each one's source."""

from collections import Counter

from common import Row, arguments, files, print_header, print_row, rows_of

from rewards import Batch, Verdict, get_code_reward

NOT_THE_PROBLEMS = ("program", "program_language", "accepted")


def keywords(rows: list[Row], mark: str = "") -> dict[str, list]:
    """What a trainer would pass. A different `mark` makes each program new to the sandbox."""
    names = {name for row in rows for name in row} - set(NOT_THE_PROBLEMS)
    columns = {"prompts" if name == "prompt" else name: [row.get(name) for row in rows] for name in names}
    languages = [row["program_language"] for row in rows]
    completions = [
        f"```{language}\n{row['program']}\n{'#' if language == 'python' else '//'} {mark} {at}\n```"
        for at, (row, language) in enumerate(zip(rows, languages, strict=True))
    ]
    return columns | {"language": languages, "completions": completions}


def verdicts(rows: list[Row], isolation: str) -> list[Verdict]:
    return get_code_reward(binary=True, isolation=isolation).score(Batch(**keywords(rows)))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--only", default="", help="the start of the files' names, after code_")
    parser.add_argument("--isolation", default="auto")
    parser.add_argument("--rows", action="store_true", help="list each row on which the source disagrees")
    options = parser.parse_args()
    print_header("File", "Accepted", "Score 1", "Why the rest are not", "Rejected", "Score 1")
    for name, path in files(options.data, f"code_{options.only}").items():
        rows = [row for row in rows_of(path) if "accepted" in row]
        if not any(column.endswith(("tests", "test", "_cases", "_output", "_code")) for row in rows for column in row):
            continue
        judged = list(zip(rows, verdicts(rows, options.isolation), strict=True))
        accepted = Counter(verdict.reason for row, verdict in judged if row["accepted"])
        rejected = [verdict.reward == 1 for row, verdict in judged if not row["accepted"]]
        total, passed = accepted.total(), accepted.pop("passed", 0)
        rest = ", ".join(f"{count} {reason}" for reason, count in accepted.most_common())
        print_row(name, total, f"{passed} ({passed / total:.1%})", rest, len(rejected), sum(rejected))
        for row, verdict in judged if options.rows else ():
            if row["accepted"] != (verdict.reward == 1):
                print("   ", row["id"], verdict)


if __name__ == "__main__":
    main()
