"""A real `rewards serve` on loopback, for tests and benchmarks."""

import contextlib
import http.client
import json
import os
import site
import socket
import subprocess
import sys
import tempfile
import time

import psutil


def free_port():
    """Return a port that a server can bind, and that the system gives to no other process meanwhile.

    Closing a connection from the listening side leaves the port in TIME_WAIT, which reserves it for a minute.
    """
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.create_connection(listener.getsockname()):
        listener.accept()[0].close()
        return listener.getsockname()[1]


def until(condition, seconds=120):
    """Wait for something that must happen. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


class Server:
    def __init__(self, *options, port=None, env=None, command=("-m", "rewards", "serve")):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._log = tempfile.TemporaryFile("a+")  # noqa: SIM115 (closed in `__exit__`)
        arguments = [sys.executable, *map(str, [*command, "--port", self.port, *options])]
        self.process = subprocess.Popen(
            arguments, env={**os.environ, **(env or {})}, stdout=self._log, stderr=self._log
        )

    def descendants(self):
        """Return the parent and the command of each process under the server, by its id. One may end meanwhile."""
        found = {}
        for process in psutil.Process(self.process.pid).children(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                found[process.pid] = process.ppid(), " ".join(process.cmdline())
        return found

    def __enter__(self):
        try:
            until(self._is_up, 300)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        self.process.terminate()
        try:
            self.process.wait(120)
        finally:
            self.process.kill()
            self._log.close()

    def _is_up(self):
        assert self.process.poll() is None, self.log()
        with contextlib.suppress(OSError, ValueError):
            return self.ask("/health")[0] == 200

    def log(self):
        self._log.seek(0)
        return self._log.read()

    def send(self, path, body=None, **headers):
        """The connection, with the reply still unread."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=300)
        content = body if isinstance(body, bytes | None) else json.dumps(body).encode()
        connection.request(
            "GET" if body is None else "POST", path, content, {"Content-Type": "application/json"} | headers
        )
        return connection

    def ask(self, path, body=None, **headers):
        return reply_on(self.send(path, body, **headers))

    def programs_held(self):
        return self.ask("/health")[1]["requests_with_programs"]


def reply_on(connection):
    with contextlib.closing(connection):
        response = connection.getresponse()
        return response.status, json.loads(response.read())


def guarded_for_ray(home):
    """This keeps Ray on loopback, and from the clouds' metadata, even if an example's own guard fails."""
    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
    local = {"RAY_ADDRESS": "local", "RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    return {**os.environ, **local, "HOME": str(home), "PYTHONUSERBASE": site.getuserbase()}
