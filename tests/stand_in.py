"""A stand-in for an OpenAI-compatible server, on loopback."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class StandIn(ThreadingHTTPServer):
    """`respond` is given each prompt, and returns the judge's text, a status code, or a whole body."""

    request_queue_size = 64

    def __init__(self, respond=lambda prompt: "yes"):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond, self.prompts, self.keys, self.headers = respond, [], [], []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        (message,) = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        self.server.prompts.append(message["content"])
        self.server.keys.append(self.headers["Authorization"])
        self.server.headers.append(str(self.headers))
        status, body = 200, self.server.respond(message["content"])
        if isinstance(body, int):  # as some servers do, it tells the key that it was given
            status, body = body, {"error": {"message": f"refused {self.headers['Authorization']}"}}
        elif not isinstance(body, dict):
            body = {"choices": [{"message": {"role": "assistant", "content": body}, "finish_reason": "stop"}]}
        with contextlib.suppress(ConnectionError):  # the client may have given up
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass
