"""The rubric reward against a stand-in server: agreement with published scores, and the time for one batch."""

import multiprocessing
import sys
import threading
import time
from multiprocessing.connection import Connection
from pathlib import Path

from common import Row, arguments, print_header, print_row, rows_of

from rewards import get_rubric_reward

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from stand_in import StandIn, judging

REPLIES, CRITERIA, LATENCY = 64, 12, 0.2
MAX_SECONDS = 300


def agreement(data: Path) -> None:
    """Replay each set's stored verdicts. The control criterion has none stored, and gets a no."""
    print_header("Set", "Rows", "Verdicts", "Equal to the published score, held to 0 to 1")
    for name in ("rubrics_healthbench", "rubrics_nemo"):
        rows = [row for row in rows_of(data / f"{name}.jsonl.gz") if "published" in row]
        column = "rubrics" if "rubrics" in rows[0] else "rubric"
        stored = {
            (row["completion"].strip(), criterion.get("criterion") or criterion["criteria"]): is_met(verdict)
            for row in rows
            for criterion, verdict in zip(row[column], row["judge"], strict=True)
        }
        with StandIn(judging(lambda _, reply, text, stored=stored: stored.get((reply, text), False))) as server:
            columns = {"prompts": [row["prompt"] for row in rows], column: [row[column] for row in rows]}
            scores = get_rubric_reward("replay", server.url)([row["completion"] for row in rows], **columns)
        equal = sum(abs(score - max(row["published"], 0)) < 1e-6 for score, row in zip(scores, rows, strict=True))
        print_row(name, len(rows), len(stored), equal)


def is_met(verdict: Row) -> bool:
    return verdict["criteria_met"] if "criteria_met" in verdict else verdict["score"] == 1


def serve_slowly(parent: Connection) -> None:
    """Run the stand-in in a process of its own, so that it does not share the reward's interpreter lock."""
    with StandIn(lambda prompt: time.sleep(LATENCY) or "no") as server:
        parent.send(server.url)
        threading.Event().wait(MAX_SECONDS)


def speed(data: Path) -> None:
    """The ideal is the latency times the rounds that the criteria need. The controls count as overhead."""
    rows = rows_of(data / "rubrics_healthbench.jsonl.gz")
    rows = [rows[at % len(rows)] for at in range(REPLIES)]
    replies = [f"{row['completion']} ({at})" for at, row in enumerate(rows)]
    criteria = [f"Makes point number {at}." for at in range(CRITERIA)]
    ours, theirs = multiprocessing.Pipe()
    server = multiprocessing.Process(target=serve_slowly, args=(theirs,), daemon=True)
    server.start()
    url = ours.recv()
    print_header("`concurrency`", "Ideal, s", "Measured, s", "Ratio", "CPU time, s")
    for concurrency in (16, 32, 64, 128):
        reward = get_rubric_reward("slow", url, criteria, concurrency=concurrency)
        start, cpu = time.perf_counter(), time.process_time()
        reward(replies, prompts=[row["prompt"] for row in rows])
        taken, cpu = time.perf_counter() - start, time.process_time() - cpu
        ideal = REPLIES * CRITERIA / concurrency * LATENCY
        print_row(concurrency, f"{ideal:.1f}", f"{taken:.2f}", f"{taken / ideal:.2f}", f"{cpu:.2f}")
    server.terminate()


if __name__ == "__main__":
    data = arguments(__doc__).parse_args().data
    agreement(data)  # this also imports the `openai` library, which is then not timed
    speed(data)
