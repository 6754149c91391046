"""`rewards serve` as its own process, asked over loopback."""

import json
import os
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import numpy
import psutil
import pytest
from cases.degenerate import ANSWERS
from serving import Server, free_port, reply_on, until
from support import box, fence, stdin_tests

from rewards import WorkerError, get_remote_reward, verifiable_reward

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")]

MATHS = {"completions": [box("0.5"), box("2")], "solution": [r"\frac12"] * 2}
GATE = '''
import os, time
from dataclasses import dataclass
from rewards import get_code_reward

@dataclass(frozen=True)
class Gated(type(get_code_reward())):
    """Programs that take as long as a test wants."""

    def verdicts(self, batch):
        with open("started", "a") as started:
            started.write("x" * len(batch))
        deadline = time.monotonic() + 120
        while len(batch) and not os.path.exists("open") and time.monotonic() < deadline:
            time.sleep(0.01)
        return super().verdicts(batch)

gated = Gated()

def broken(completions, **columns):
    raise OSError("the disk is full")
'''


def program(source, output="1"):
    return {"completions": [fence(source)], "solution": [stdin_tests(("", output))], "data_source": ["code"]}


@pytest.fixture(scope="module")
def server():
    with Server("--max-body-mb", 2) as running:
        yield running


@pytest.fixture
def gated(tmp_path, monkeypatch):
    """A server whose programs wait until the file `open` exists."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gate.py").write_text(GATE)
    routes = "{code: {from: gate.gated, column: solution}, math: accuracy, broken: gate.broken}"
    (tmp_path / "mix.yaml").write_text(f"- get_routed_reward: {{routes: {routes}}}")
    (tmp_path / "started").touch()
    one_core = {"LOCAL_WORLD_SIZE": "4096"}  # with many cores there would be a thread for every request, and no queue
    with Server("--config", "mix.yaml", "--max-queue", 100, env=one_core) as running:
        yield running
        (tmp_path / "open").touch()


def test_gives_values_and_reasons(server):
    reply = {"rewards": [1, 0], "reasons": ["correct", "wrong"], "answers": ["0.5", "2"], "golds": [r"\frac12"] * 2}
    assert server.ask("/score", MATHS) == (200, reply)


def test_a_collapsed_policys_text_scores_as_it_does_in_process(server):
    batch = {"completions": [case[2] for case in ANSWERS], "solution": [case[1] for case in ANSWERS]}
    assert get_remote_reward(server.url)(**batch) == verifiable_reward(**batch)


def test_the_client_takes_any_column_logs_reasons_and_pickles(server):
    logged, reward = {}, pickle.loads(pickle.dumps(get_remote_reward(server.url + "/score", name="far")))
    columns = {"solution": [Decimal("0.5"), numpy.int64(2), float("nan")], "image": [b"\xff", object(), None]}
    values = reward([box("1/2")] * 3, **columns, trainer_state=object(), log_extra=logged.__setitem__)
    assert (values, logged["far/reason"]) == ([1, 0, None], ["correct", "wrong", "bad_gold"])


def test_each_of_many_clients_gets_its_own_reply(server):
    def ask(number):
        golds = [number + (number >> bit & 1) for bit in range(6)]
        return get_remote_reward(server.url)([box(str(number + 1))] * 6, solution=golds)

    with ThreadPoolExecutor(64) as clients:
        assert list(clients.map(ask, range(64))) == [[n >> bit & 1 for bit in range(6)] for n in range(64)]


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/score", b"{", 400, "JSON"),
        ("/score", b"\xff", 400, "JSON"),
        ("/score", [], 400, "object"),
        ("/score", b'{"a":' + b"[" * 70 + b"]" * 70 + b"}", 400, "64 deep"),
        ("/score", b"[" * 500_000, 400, "64 deep"),
        ("/score", {"completions": ["x" * 9_000_000]}, 413, "--max-body-mb"),
        ("/score", {}, 422, "no `completions`"),
        ("/score", {"completions": "x"}, 422, "must be a list"),
        ("/score", {"completions": ["x"]}, 422, "needs a `solution`"),
        ("/score", {"completions": [7], "solution": [7]}, 422, "A completion must be"),
        ("/score", {**MATHS, "solution": [1]}, 422, "has 1 rows"),
        ("/score", {**MATHS, "isolation": "none"}, 422, "`isolation` must be a list"),
        ("/score", {**MATHS, "reward": "os.system"}, 422, "`reward` must be a list"),
        ("/openrlhf", {"queries": ["x"]}, 422, "no `query`"),
        ("/openrlhf", {"query": [1], "prompts": [""], "labels": [1]}, 422, "strings"),
        ("/openrlhf", {"query": ["x"], "prompts": [], "labels": [1]}, 422, "`prompts` has 0 rows"),
        ("/slime", {"response": None, "label": 1}, 422, "`response` must be a str"),
        ("/slime", {"response": "x"}, 422, "no `label`"),
        ("/other", {}, 404, "Not Found"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_body_is_refused_with_the_cause(server, path, body, status, cause):
    got, reply = server.ask(path, body)
    assert got == status
    assert cause in reply["error"]


def test_the_client_raises_a_refusal_without_trying_again(server):
    with pytest.raises(ValueError, match=r"422.*needs a `solution`"):
        get_remote_reward(server.url, retry_seconds=3600)(["x"])


def test_without_a_token_it_is_on_loopback_and_closed_to_web_pages(server):
    listening = [one for one in psutil.Process(server.process.pid).net_connections() if one.status == "LISTEN"]
    assert [one.laddr.ip for one in listening] == ["127.0.0.1"]
    assert server.ask("/score", MATHS, Host="rebound.example")[0] == 403
    assert server.ask("/score", MATHS, **{"Content-Type": "text/plain"})[0] == 415


def test_a_token_is_required_and_never_logged_or_pickled(monkeypatch):
    with Server(env={"REWARDS_TOKEN": "s3cret"}) as server:
        assert [server.ask(path, MATHS)[0] for path in ("/score", "/score?token=%C3%A9", "/slime")] == [401] * 3
        assert server.ask("/score?token=s3cret", MATHS, Host="rewards.example")[0] == 200
        with pytest.raises(ValueError, match="REWARDS_TOKEN"):
            get_remote_reward(server.url)(**MATHS)
        monkeypatch.setenv("REWARDS_TOKEN", "s3cret")
        assert (reward := get_remote_reward(server.url))(**MATHS) == [1, 0]
        assert "s3cret" not in server.log() + str(pickle.dumps(reward))


def test_waiting_programs_hold_up_no_maths_and_a_full_queue_gets_503(gated, tmp_path):
    waiting = []
    for count in range(1, 101):
        waiting.append(gated.send("/score", program("print(1)", str(count % 2))))
        until(lambda count=count: gated.programs_held() == count)
    assert gated.ask("/score", program("print(1)"))[0] == 503
    assert gated.ask("/score", {**MATHS, "data_source": ["math"] * 2})[1]["rewards"] == [1, 0]
    with ThreadPoolExecutor(1) as thread:
        patient = thread.submit(get_remote_reward(gated.url), **program("print(1)"))
        with pytest.raises(ConnectionError, match="503"):
            get_remote_reward(gated.url, retry_seconds=0.2)(**program("print(1)"))
        (tmp_path / "open").touch()
        assert patient.result() == [1]
    assert [reply_on(connection)[1]["rewards"] for connection in waiting] == [[1], [0]] * 50


def test_a_client_that_hangs_up_loses_nobody_elses_rows_and_is_not_graded(gated, tmp_path):
    leaving = [gated.send("/score", program("print(2)")) for _ in range(90)]
    staying = gated.send("/score", program("print(1)"))
    until(lambda: gated.programs_held() == 91)
    for connection in leaving:
        connection.close()
    gated.ask("/health")
    (tmp_path / "open").touch()
    assert reply_on(staying)[1]["rewards"] == [1]
    until(lambda: gated.programs_held() == 0)
    assert len((tmp_path / "started").read_text()) < 91
    assert "Traceback" not in gated.log()


def test_sigterm_finishes_the_requests_in_flight(gated, tmp_path):
    waiting = [gated.send("/score", program("print(1)")) for _ in range(20)]
    until(lambda: gated.programs_held() == 20)
    gated.process.send_signal(signal.SIGTERM)
    until(lambda: "Waiting for connections" in gated.log())
    (tmp_path / "open").touch()
    assert [reply_on(connection)[1]["rewards"] for connection in waiting] == [[1]] * 20
    assert gated.process.wait(120) == 0


def test_a_fault_of_the_installation_raises_in_the_client(gated):
    with pytest.raises(WorkerError, match=r"500.*the disk is full"):
        get_remote_reward(gated.url)(["x"], data_source=["broken"])


def test_a_killed_worker_loses_no_row(server):
    waiting = [server.send("/score", program(f"import time; time.sleep(1); print({n})")) for n in (1, 2, 1.0)]

    def busy_worker():
        """The line from the server to a running program is: worker, zygote, the zygote's child."""
        parents = {pid: parent for pid, (parent, _) in server.descendants().items()}
        workers = (parents.get(zygote) for zygote in parents.values())
        return next((worker for worker in workers if parents.get(worker) == server.process.pid), None)

    os.kill(until(busy_worker), signal.SIGKILL)
    assert [reply_on(connection)[1]["reasons"] for connection in waiting[:2]] == [["passed"], ["wrong_output"]]
    assert reply_on(waiting[2])[0] == 200


def test_the_client_raises_if_the_server_stays_down():
    with pytest.raises(ConnectionError, match="Is `rewards serve` running"):
        get_remote_reward(f"http://127.0.0.1:{free_port()}", retry_seconds=0.2)(**MATHS)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--config", "none.yaml"], "Cannot read none.yaml"),
        (["--max-queue", "0"], "at least 1"),
        (["--port=-1"], "port"),
    ],
)
def test_a_bad_setting_stops_it_at_the_start(options, cause):
    command = [sys.executable, "-m", "rewards", "serve", "--port", str(free_port()), *options]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, cause in done.stderr, len(done.stderr.splitlines())) == (2, True, 1)


def test_slimes_route_gives_a_bare_number(server):
    body = {"prompt": [{"role": "user", "content": "1/2?"}], "response": box("0.5") + "<|im_end|>", "label": "1/2"}
    assert [json.dumps(server.ask("/slime", body | change)[1]) for change in ({}, {"label": None})] == ["1.0", "0.0"]
