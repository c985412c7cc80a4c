"""A scripted HTTP server on loopback."""

import json
import socket
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Answer:
    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    hang: bool = False


@dataclass
class Request:
    path: str
    headers: dict
    json: object


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        length = int(self.headers["content-length"])
        if len(sent := self.rfile.read(length)) < length:  # the caller was killed
            return
        body = json.loads(sent)
        server.requests.append(Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body))
        answer = server.answers[min(len(server.requests), len(server.answers)) - 1]
        if answer.hang:
            server.released.wait()
        content = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        with suppress(ConnectionError):
            self.send_response(answer.status)
            for name, value in ({"content-length": str(len(content))} | answer.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def web_server(*answers):
    """Gives the answers in order and repeats the last. Has `url`, `requests`, and `released` to end a hang."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.answers, server.requests, server.released = answers, [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server
        finally:
            server.released.set()
            server.shutdown()


@contextmanager
def refusing_url():
    """A port that is ours and does not listen."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"
