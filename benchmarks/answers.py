"""Choices, short answers and the judge: agreement with labels, speed beside lm-eval, and degenerate texts."""

import sys
from pathlib import Path
from types import ModuleType

from common import BATCH_SIZE, Row, arguments, cpu_seconds, print_header, print_row, rows_of

from rewards import Batch, choice_reward, get_judge_reward, qa_f1_reward, qa_reward

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from stand_in import StandIn

SETS = {
    "labelled_gaokao_choice": choice_reward,
    "labelled_mmlupro_choice": choice_reward,
    "labelled_odyssey_choice": choice_reward,
    "labelled_evouna_short": qa_reward,
    "labelled_nq301": qa_reward,
}
GROUP = 8
LOOPS = [
    *("a", " ", "\n", "A ", "A, ", "(A) ", "A. ", "B or ", "the ", "one ", "1,", "9", "é", "\u0301", "答案：", "{"),
    *("The answer is ", "The answer is A. ", "<answer>", "</answer>", "<answer>A</answer>", r"\boxed{A} ", r"\text{"),
]  # fmt: skip
FRAMES = [
    "{}",
    "<answer>{}</answer>",
    r"\boxed{{}}",
    "The answer is {}",
    "<answer>A</answer>{}",
    "{}<answer>A</answer>",
]


def columns_of(rows: list[Row], reward: object) -> dict[str, list[object]]:
    frame = "{}" if reward is choice_reward else "<answer>{}</answer>"
    columns = {name: [row.get(name) for row in rows] for name in ("solution", "question", "options")}
    return {**columns, "completions": [frame.format(row["completion"]) for row in rows]}


def agreement(sets: dict[str, list[Row]], show: bool) -> None:
    print_header("Set", "Right rows accepted", "Wrong rows accepted")
    for name, reward in SETS.items():
        rows = sets[name]
        scores = reward(**columns_of(rows, reward))
        right, wrong = ([s == 1 for s, row in zip(scores, rows, strict=True) if row["label"] == ok] for ok in (1, 0))
        shares = [100 * sum(accepted) / len(accepted) for accepted in (right, wrong)]
        cells = [
            f"{sum(accepted)} of {len(accepted)} ({share:.1f}%)"
            for accepted, share in zip((right, wrong), shares, strict=True)
        ]
        print_row(name, *cells)
        for score, row in zip(scores, rows, strict=True) if show else ():
            if (score == 1) != row["label"]:
                print(f"  {row['id']}: {score} for {row['completion'][-100:]!r}, gold {row['solution']!r:.100}")


def forget() -> None:
    """A second run must not be answered from the first one's caches."""
    for name, module in list(sys.modules.items()):
        for value in (
            vars(module).values() if name.startswith(("rewards._engines.qa", "rewards._engines.choice")) else ()
        ):
            if hasattr(value, "cache_clear"):
                value.cache_clear()


def speed(sets: dict[str, list[Row]]) -> None:
    """Each row once, and then as a group of equal replies, which is the kindest case for our caches."""
    try:
        from lm_eval.filters import extraction
        from lm_eval.tasks.tydiqa import utils as squad
    except ImportError:
        print("\nSpeed needs lm-eval.")
        return
    short, lettered = sets["labelled_evouna_short"], sets["labelled_mmlupro_choice"]
    contests = [
        (qa_reward, "lm-eval's exact match", short, lambda rows: _best(squad.exact_match_score, rows)),
        (qa_f1_reward, "lm-eval's F1", short, lambda rows: _best(squad.f1_score, rows)),
        (choice_reward, "lm-eval's multi_choice_regex", lettered, lambda rows: _filtered(extraction, rows, True)),
        (choice_reward, "lm-eval's one pattern", lettered, lambda rows: _filtered(extraction, rows, False)),
    ]
    print_header("Reward", "Reference", "Copies", "Ours, µs a row", "Reference, µs a row", "Times as fast")
    for reward, label, distinct, reference in contests:
        for copies in (1, GROUP):
            rows = [row for row in distinct[::copies] for _ in range(copies)]
            parts = [columns_of(rows[at : at + BATCH_SIZE], reward) for at in range(0, len(rows), BATCH_SIZE)]
            ours = cpu_seconds(lambda r=reward, p=parts: (forget(), [r(**part) for part in p]), 3) / len(rows) * 1e6
            theirs = cpu_seconds(lambda f=reference, r=rows: f(r), 3) / len(rows) * 1e6
            print_row(reward.__name__, label, copies, f"{ours:.0f}", f"{theirs:.0f}", f"{theirs / ours:.2f}")
    theirs, ours = _best(squad.f1_score, short), qa_f1_reward(**columns_of(short, qa_f1_reward))
    same = sum(abs(one - other) < 1e-9 for one, other in zip(theirs, ours, strict=True))
    print(f"\nqa_f1_reward equals lm-eval's F1 on {same} of {len(short)} rows.")


def _best(metric: object, rows: list[Row]) -> list[float]:
    return [max(metric(row["completion"], alias, "en") for alias in row["solution"]) for row in rows]


def _filtered(extraction: ModuleType, rows: list[Row], by_text_too: bool) -> object:
    pattern = r"answer is \(?([ABCDEFGHIJ])\)?"
    chosen = extraction.RegexFilter(pattern)
    if by_text_too:
        chosen = extraction.MultiChoiceRegexFilter(pattern, ignore_case=True, ignore_punctuation=True)
    return list(chosen.apply([[row["completion"]] for row in rows], [{"choices": row["options"]} for row in rows]))


def judge(data: Path) -> None:
    print_header("Set", "Rows", "Right rows", "Of them accepted or asked about", "Requests")
    for name in ("labelled_hardverify", "rollouts_math_groups"):
        rows = rows_of(data / f"{name}.jsonl.gz")
        with StandIn() as server:
            reward = get_judge_reward("always-yes", server.url, first="accuracy", controls=False)
            columns = {column: [row[column] for row in rows] for column in ("solution", "problem")}
            scores = reward([row["completion"] for row in rows], **columns)
        right = [score == 1 for score, row in zip(scores, rows, strict=True) if row.get("label")]
        print_row(name, len(rows), len(right) or "", sum(right) or "", len(server.prompts))


def degenerate() -> None:
    """A million characters, and just under the limit on an answer, where the most work is done."""
    print_header("Reward", "Slowest text", "Seconds")
    with StandIn() as server:
        judged = get_judge_reward("always-yes", server.url, controls=False)
        judged(["Lutetia"], solution=["Paris"])
        for reward in (choice_reward, qa_reward, qa_f1_reward, judged):
            times = {}
            for loop in LOOPS:
                for frame in FRAMES:
                    for size in (10**6, 480, 980):
                        text = frame.replace("{}", loop * (size // len(loop)))
                        columns = {"completions": [text], "solution": ["B"], "choices": [["1", "2", "Paris"]]}
                        times[frame, loop, size] = cpu_seconds(lambda r=reward, c=columns: r(**c))
            slowest = max(times, key=times.__getitem__)
            print_row(reward.__name__, slowest, f"{times[slowest]:.2f}")


def real_server(model: str, url: str) -> None:
    """This shows that the protocol works, and nothing about a judge's quality."""
    reward = get_judge_reward(model, url, concurrency=2, max_tokens=64, timeout=300)
    answers = ["the French capital", "Rome", "Paris"]
    batch = Batch(answers, solution=["Paris"] * 3, question=["Where is the Louvre?"] * 3)
    print(*reward.verdicts(batch), sep="\n")


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--show", action="store_true", help="print each disagreement")
    parser.add_argument("--judge", nargs=2, metavar=("MODEL", "URL"), help="only ask a real server about three rows")
    args = parser.parse_args()
    if args.judge:
        real_server(*args.judge)
    else:
        sets = {name: rows_of(args.data / f"{name}.jsonl.gz") for name in SETS}
        agreement(sets, args.show)
        judge(args.data)
        speed(sets)
        degenerate()
