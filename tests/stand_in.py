"""A stand-in for an OpenAI-compatible server, on loopback."""

import contextlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_FIELD = re.compile(r"^(Question|Reference answer|Candidate's answer|Conversation|Reply|Criterion): (.*)$", re.M)


class StandIn(ThreadingHTTPServer):
    """Answers chat requests, and records each one's prompt, body, path and headers.

    `respond` is given each prompt, and returns the judge's text, a status code, or a whole body. With
    `is_reasoning_model`, the server refuses the fields that OpenAI's reasoning models refuse.
    """

    request_queue_size = 1024

    def __init__(self, respond=lambda prompt: "yes", *, is_reasoning_model=False):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond, self.is_reasoning_model = respond, is_reasoning_model
        self.prompts, self.bodies, self.paths, self.keys, self.headers = [], [], [], [], []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


def judging(decide):
    """Return a `respond` that passes the three texts of a default template to `decide`, in the template's order.

    They are the question, the gold and the answer, or the conversation, the reply and the criterion. True becomes
    `yes` and false `no`. Any other result is returned as it is.
    """

    def respond(prompt):
        decision = decide(*(json.loads(text) for _, text in _FIELD.findall(prompt)))
        return {True: "yes", False: "no"}[decision] if isinstance(decision, bool) else decision

    return respond


def _refusal_of_a_reasoning_model(request):
    if "max_tokens" in request:
        message = "Unsupported parameter: 'max_tokens' is not supported with this model."
        return {"message": message, "param": "max_tokens", "code": "unsupported_parameter"}
    if request.get("temperature", 1) != 1:
        message = "Unsupported value: 'temperature' does not support 0 with this model."
        return {"message": message, "param": "temperature", "code": "unsupported_value"}
    return None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):  # the client may have given up
            super().handle()

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        (message,) = request["messages"]
        self.server.prompts.append(message["content"])
        self.server.bodies.append(request)
        self.server.paths.append(self.path)
        self.server.keys.append(self.headers["Authorization"])
        self.server.headers.append(str(self.headers))
        if self.server.is_reasoning_model and (refusal := _refusal_of_a_reasoning_model(request)):
            self._send(400, {"error": refusal})
        elif isinstance(body := self.server.respond(message["content"]), int):
            # Some servers repeat the key in their errors, so this one does too.
            self._send(body, {"error": {"message": f"refused {self.headers['Authorization']}"}})
        elif isinstance(body, dict):
            self._send(200, body)
        else:
            self._send(200, {"choices": [{"message": {"role": "assistant", "content": body}, "finish_reason": "stop"}]})

    def _send(self, status, body):
        content = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass
