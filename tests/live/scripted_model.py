"""A model server on loopback that plays a script over the agents' four APIs."""

import contextlib
import itertools
import json
import re
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_SIDE_ANSWER = '{"title": "Shop work", "isNewTopic": false}'
_numbers = itertools.count(1)


@dataclass(frozen=True)
class Reply:
    text: str
    calls: tuple[tuple[str, dict], ...] = ()  # each a tool and its arguments
    delay: float = 0.2


@dataclass(frozen=True)
class Refusal:
    status: int
    body: dict
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Request:
    time: float
    said: list[str]  # the user's messages so far
    was_refused: bool
    whole: str  # the request as JSON, with the results of tools


def anthropic_events(reply, number):
    usage = {"input_tokens": 500, "output_tokens": 20}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "demo-model", "content": []}
    blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": reply.text})]
    for tool, arguments in reply.calls:
        call = {"type": "tool_use", "id": f"toolu_{next(_numbers)}", "name": tool, "input": {}}
        blocks.append((call, {"type": "input_json_delta", "partial_json": json.dumps(arguments)}))
    yield {"type": "message_start", "message": message | {"usage": usage}}
    for index, (block, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if reply.calls else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def responses_events(reply, number):
    content = [{"type": "output_text", "text": reply.text}]
    items = [{"type": "message", "id": f"msg_{number}", "role": "assistant", "content": content}]
    for tool, arguments in reply.calls:
        call = {"call_id": f"call_{next(_numbers)}", "name": tool, "arguments": json.dumps(arguments)}
        items.append({"type": "function_call", **call})
    yield {"type": "response.created", "response": {"id": f"resp_{number}"}}
    for index, item in enumerate(items):
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    usage = {"input_tokens": 500, "output_tokens": 20, "total_tokens": 520}
    yield {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}}


def gemini_events(reply, _number):
    calls = [{"functionCall": {"name": tool, "args": arguments}} for tool, arguments in reply.calls]
    parts = [{"text": reply.text}, *calls]
    yield {
        "candidates": [{"index": 0, "content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 500, "candidatesTokenCount": 20, "totalTokenCount": 520},
    }


def chat_events(reply, number):
    chunk = {"id": f"chat_{number}", "object": "chat.completion.chunk", "created": 1, "model": "demo-model"}
    yield chunk | {"choices": [{"index": 0, "delta": {"role": "assistant", "content": reply.text}}]}
    for index, (tool, arguments) in enumerate(reply.calls):
        function = {"name": tool, "arguments": json.dumps(arguments)}
        call = {"index": index, "id": f"call_{next(_numbers)}", "type": "function", "function": function}
        yield chunk | {"choices": [{"index": 0, "delta": {"tool_calls": [call]}}]}
    yield chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls" if reply.calls else "stop"}]}
    yield chunk | {"choices": [], "usage": {"prompt_tokens": 500, "completion_tokens": 20, "total_tokens": 520}}


_STREAMS = {
    "/messages": anthropic_events,
    "/responses": responses_events,
    ":streamGenerateContent": gemini_events,
    "/chat/completions": chat_events,
}


def user_texts(body):
    for message in body.get("messages") or body.get("input") or body.get("contents") or ():
        if message.get("role") == "user":
            parts = message.get("content") or message.get("parts") or ()
            yield from [parts] if isinstance(parts, str) else (part["text"] for part in parts if "text" in part)


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        path = self.path.partition("?")[0]
        stream = next((events for ending, events in _STREAMS.items() if path.endswith(ending)), None)
        is_turn = stream and self.server.model.is_turn(body)
        answer = self.server.model.answer(body) if is_turn else Reply(_SIDE_ANSWER, delay=0)
        with contextlib.suppress(ConnectionError):
            if isinstance(answer, Refusal):
                self.respond(answer.status, "application/json", json.dumps(answer.body), answer.headers)
            elif stream is chat_events and not body.get("stream"):
                choice = {"index": 0, "message": {"role": "assistant", "content": answer.text}, "finish_reason": "stop"}
                self.respond(200, "application/json", json.dumps({"object": "chat.completion", "choices": [choice]}))
            elif stream:
                time.sleep(answer.delay)
                events = "".join(map(_server_sent, stream(answer, next(_numbers))))
                self.respond(200, "text/event-stream", events, self.server.model.headers)
            elif path.endswith(":generateContent"):
                self.respond(200, "application/json", json.dumps(next(gemini_events(answer, 0))))
            else:
                self.respond(200, "application/json", json.dumps({"input_tokens": 500, "totalTokens": 500}))

    def respond(self, status, content_type, text, headers=None):
        self.send_response(status)
        for name, value in {"content-type": content_type, "content-length": len(text), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(text.encode("ascii"))


def _server_sent(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


class ScriptedModel:
    """Each turn takes the next of `replies`, or else `usual`. While a refusal is in force, every turn gets that."""

    def __init__(self):
        self.replies, self.usual, self.requests = deque(), Reply("The work is finished."), []
        self.is_turn = lambda body: True  # agents also ask for titles and suggestions
        self.headers = {}  # of each streamed reply
        self._refusal, self._refuses_until = None, 0
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def refuse(self, refusal, until=float("inf")):
        self._refusal, self._refuses_until = refusal, until

    def recover(self):
        self._refuses_until = 0

    def answer(self, body):
        now = time.time()
        is_refused = now < self._refuses_until
        self.requests.append(Request(now, list(user_texts(body)), is_refused, json.dumps(body, ensure_ascii=False)))
        if is_refused:
            return self._refusal
        return self.replies.popleft() if self.replies else self.usual

    @property
    def answered(self):
        return [request for request in self.requests if not request.was_refused]

    def times_heard(self, text):
        """How often the latest turn's conversation holds `text` as whole lines. Agents add lines of their own."""
        said = self.requests[-1].said if self.requests else ()
        return sum(len(re.findall(f"^{re.escape(text)} ?$", message, re.MULTILINE)) for message in said)
