"""`rewards serve` on loopback: its throughput beside the same work in process, and then a bounded mixed load."""

import os
import random
import statistics
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
from common import BATCH_SIZE, arguments, batches, files, print_header, print_row, rows_of

import rewards

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from cases.degenerate import ANSWERS
from serving import Server
from support import fence, stdin_tests

CLIENTS, WITH_PROGRAMS, ROUNDS, REQUESTS_IN_A_ROUND = 64, 4, 24, 5
MAX_SECONDS = 600
PROGRAM_SECONDS = 1


def throughput(server, work):
    """Each side sees the rows for the first time in its first pass. Later passes find the verdicts in its cache."""
    remote = rewards.get_remote_reward(server.url, retry_seconds=0)
    process, rows = psutil.Process(server.process.pid), sum(len(batch["completions"]) for batch in work)
    for reward in (remote, rewards.verifiable_reward):
        reward([r"\boxed{3}"], solution=[r"\sum_{k=1}^2 k"])  # imports, and a worker
    print_header(f"{rows:,} rows", "In process, rows/s", "Service, rows/s", "Ratio", "Ratio of the grader's CPU time")
    for name, clients in (("New rows, 64 clients", CLIENTS), ("Again, 64 clients", CLIENTS), ("Again, 1 client", 1)):
        start, cpu = time.perf_counter(), time.process_time()
        expected = [rewards.verifiable_reward(**batch) for batch in work]
        here, cpu_here = time.perf_counter() - start, time.process_time() - cpu
        start, cpu = time.perf_counter(), sum(process.cpu_times()[:2])
        with ThreadPoolExecutor(clients) as threads:
            got = list(threads.map(lambda batch: remote(**batch), work))
        there, cpu_there = time.perf_counter() - start, sum(process.cpu_times()[:2]) - cpu
        assert got == expected
        print_row(
            name, f"{rows / here:,.0f}", f"{rows / there:,.0f}", f"{here / there:.2f}", f"{cpu_here / cpu_there:.2f}"
        )


def request(generator, rollouts, *, with_programs):
    """Rows with their known values, in an order of their own. No two requests are alike, so no cache holds them all."""
    number = generator.randrange(10**9)
    rows = [(rf"\boxed{{{number + at % 2}}}", str(number), float(at % 2 == 0)) for at in range(8)]
    rows += [(text, gold, value) for _, gold, text, value in generator.sample(ANSWERS, 2) if value is not None]
    if with_programs:
        programs = {f"while {number}: pass": 0.0, f"print({number})": 1.0, f"print({number + 1})": 0.0}
        rows += [(fence(source), stdin_tests(("", str(number))), value) for source, value in programs.items()]
    rows += generator.sample(rollouts, BATCH_SIZE - len(rows))
    generator.shuffle(rows)
    return map(list, zip(*rows, strict=True))


def load(server, rollouts):
    remote, deadline = rewards.get_remote_reward(server.url, retry_seconds=0), time.monotonic() + MAX_SECONDS
    times = {"Maths, beside endless loops": [], "Maths alone": [], "With an endless loop": [], "/health": []}
    wrong, memory, done = [], [], threading.Event()

    def client(seed):
        generator, has_loops = random.Random(seed), seed // CLIENTS % 3 > 0  # every third round has none
        with_programs = has_loops and seed % CLIENTS < WITH_PROGRAMS
        kind = (
            "With an endless loop" if with_programs else "Maths, beside endless loops" if has_loops else "Maths alone"
        )
        for _ in range(1 if with_programs else REQUESTS_IN_A_ROUND):
            if time.monotonic() > deadline:
                return
            completions, golds, expected = request(generator, rollouts, with_programs=with_programs)
            start = time.perf_counter()
            wrong.append(remote(completions, solution=golds) != expected)
            times[kind].append(time.perf_counter() - start)

    def watch():
        while not done.wait(0.05) and time.monotonic() < deadline:
            start = time.perf_counter()
            server.ask("/health")
            times["/health"].append(time.perf_counter() - start)

    threading.Thread(target=watch, daemon=True).start()
    with ThreadPoolExecutor(CLIENTS) as threads:
        for at in range(ROUNDS):
            list(threads.map(client, range(at * CLIENTS, (at + 1) * CLIENTS)))
            memory.append(psutil.Process(server.process.pid).memory_info().rss >> 20)
    done.set()

    print_header("Request", "Count", "Median, ms", "99th percentile, ms")
    for name, taken in times.items():
        cuts = statistics.quantiles(taken, n=100, method="inclusive")
        print_row(name, f"{len(taken):,}", f"{1000 * cuts[49]:,.0f}", f"{1000 * cuts[98]:,.0f}")
    print(f"\nWrong replies: {sum(wrong)} of {len(wrong):,}. The server's MiB after each round: {memory}")


def main():
    os.environ.pop("REWARDS_CONFIG", None)
    rows = [row for path in files(arguments(__doc__).parse_args().data, "rollouts_").values() for row in rows_of(path)]
    with Server() as server:
        throughput(server, list(batches(rows)))
    texts, golds = ([row[name] for row in rows] for name in ("completion", "solution"))
    rollouts = list(zip(texts, golds, rewards.verifiable_reward(texts, golds), strict=True))
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as config:
        print(f"- verifiable: {{timeout: {PROGRAM_SECONDS}}}", file=config, flush=True)
        with Server("--config", config.name) as server:
            load(server, rollouts)


if __name__ == "__main__":
    main()
