"""A client that stops sending or reading loses its connection, and cannot keep the server from stopping."""

import contextlib
import json
import socket

import psutil
import pytest
from serving import Server, until

pytestmark = pytest.mark.slow

SERVE = """
import sys
if {without_httptools}:
    sys.modules["httptools"] = sys.modules["uvloop"] = None
from rewards._apps.cli import main
from rewards._apps.server import connections
vars(connections).update({limits})
sys.exit(main(["serve", *sys.argv[1:]]))
"""
SLOW_REWARD = """
import time

def slow(completions, **columns):
    time.sleep(4)
    return [1.0] * len(completions)
"""
HEAD = b"POST /score HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
NEVER = 10**6


@pytest.fixture(params=[False, True], ids=["default parser", "plain install"])
def serve(request):
    def start(*options, **limits):
        return Server(*options, command=("-c", SERVE.format(without_httptools=request.param, limits=limits)))

    return start


def sent(server, data):
    client = socket.socket()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    client.settimeout(120)
    client.connect(("127.0.0.1", server.port))
    client.sendall(data)
    return client


def with_unread_reply(server):
    """The error repeats the column's name, so this reply is larger than the sockets' buffers."""
    body = json.dumps({"completions": ["x"], "n" * 8_000_000: 1}).encode()
    client = sent(server, HEAD % len(body) + body)
    assert client.recv(12) == b"HTTP/1.1 422"
    return client


def open_connections(server):
    return [one for one in psutil.Process(server.process.pid).net_connections() if one.status == "ESTABLISHED"]


def test_sigterm_does_not_wait_for_stalled_clients(serve):
    with (
        serve(HEADER_SECONDS=NEVER, REPLY_SECONDS=NEVER, SHUTDOWN_SECONDS=1) as server,
        sent(server, HEAD[:30]),
        sent(server, HEAD % 100 + b"{"),
        with_unread_reply(server),
    ):
        server.process.terminate()
        assert server.process.wait(120) == 0
        assert "Traceback" not in server.log()


def test_stalled_clients_are_disconnected(serve):
    with serve(HEADER_SECONDS=2, REPLY_SECONDS=2) as server, contextlib.ExitStack() as clients:
        for data in b"", HEAD[:30]:
            clients.enter_context(sent(server, data))
        reused = clients.enter_context(sent(server, HEAD % 2 + b"{}"))
        assert reused.recv(12) == b"HTTP/1.1 422"
        reused.sendall(HEAD[:30])
        clients.enter_context(with_unread_reply(server))
        until(lambda: not open_connections(server))
        assert server.ask("/health")[0] == 200


def test_the_time_spent_on_grading_is_not_limited(serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(SLOW_REWARD)
    (tmp_path / "mix.yaml").write_text("- mine.slow")
    with serve("--config", "mix.yaml", HEADER_SECONDS=1, REPLY_SECONDS=1) as server:
        assert server.ask("/score", {"completions": ["x"]})[1]["rewards"] == [1]
