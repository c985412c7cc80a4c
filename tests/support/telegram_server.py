"""A stand-in for Telegram's Bot API on loopback, with the limits that its documentation states."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.herd import until

TOKEN, PERSON, STRANGER = "42424242:AAmadeUpForTheseTests_0123456789abcd", 501, 502


class Bot:
    """`refusals` holds, for a method, the replies that its next calls get in place of a result."""

    def __init__(self):
        self.messages, self.calls, self.refusals, self.pending = {}, [], {}, []
        self.last_id, self.is_closed, self.changed = 7000, False, threading.Condition()

    def call(self, method, given):
        with self.changed:
            self.calls.append((method, given, time.monotonic()))
            if self.refusals.get(method):
                return self.refusals[method].pop(0)
            if method == "getUpdates":
                self.pending = [each for each in self.pending if each["update_id"] >= given.get("offset", 0)]
                self.changed.wait_for(lambda: self.pending or self.is_closed, given["timeout"])
                return {"result": self.pending[: given["limit"]]}
            if method not in ("sendMessage", "editMessageText", "editMessageReplyMarkup"):
                return {"result": {"username": "herd_test_bot"} if method == "getMe" else True}
            keys = [key for row in given.get("reply_markup", {}).get("inline_keyboard", []) for key in row]
            if len(given.get("text", "").encode("utf-16-le")) > 8192 or any(len(k["callback_data"]) > 64 for k in keys):
                return {"error_code": 400, "description": "Bad Request: message is too long"}
            if method != "sendMessage" and given["message_id"] not in self.messages:
                return {"error_code": 400, "description": "Bad Request: message to edit not found"}
            number = given.get("message_id") or len(self.calls)
            message = self.messages.setdefault(number, {"message_id": number, "chat": {"id": given["chat_id"]}})
            message["text"] = given.get("text") or message["text"]
            message["buttons"] = {key["text"]: key["callback_data"] for key in keys}
            return {"result": dict(message)}

    def showing(self, words):
        """Copies of the messages that hold these words now."""
        with self.changed:
            return [dict(each) for each in self.messages.values() if words in each["text"]]

    def shows(self, words):
        return until(lambda: self.showing(words))[-1]

    def press(self, message, label, user=PERSON):
        query = {"id": f"press{self.last_id}", "from": {"id": user}, "message": message}
        self._add(callback_query=query | {"data": message["buttons"][label]})

    def say(self, text, to=None, user=PERSON, **more):
        message = {"from": {"id": user}, "chat": {"id": user, "type": "private"}, "date": int(time.time())}
        self._add(message=message | {"text": text} | ({"reply_to_message": to} if to else {}) | more)

    def _add(self, **update):
        with self.changed:
            self.last_id += 1
            self.pending.append({"update_id": self.last_id, **update})
            self.changed.notify_all()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        length = int(self.headers["content-length"])
        if len(body := self.rfile.read(length)) < length:  # the caller was killed
            return
        bot, _, method = self.path.rpartition("/")
        said = self.server.bot.call(method, json.loads(body)) if bot == f"/bot{TOKEN}" else {"error_code": 401}
        content = json.dumps({"ok": "result" in said, **said}).encode()
        with suppress(ConnectionError):
            self.send_response(said.get("error_code", 200))
            self.send_header("content-length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def telegram_server():
    """Gives the bot. Its `settings` name the server, the chat and the variable BOT_TOKEN."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.bot = bot = Bot()
        bot.url = f"http://127.0.0.1:{server.server_port}"
        bot.settings = {"server": bot.url, "chat": PERSON, "token_env": "BOT_TOKEN"}
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield bot
        finally:
            with bot.changed:
                bot.is_closed = True
                bot.changed.notify_all()
            server.shutdown()
