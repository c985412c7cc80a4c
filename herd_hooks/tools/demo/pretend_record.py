"""A record of made-up tokens for a pretend agent, in the files where Claude Code keeps its own."""

import json
import os
import uuid
from datetime import UTC, datetime
from pathlib import Path


class Record:
    def __init__(self, home: Path) -> None:
        session = str(uuid.uuid4())
        for folder in ("sessions", "projects/demo"):
            (home / folder).mkdir(parents=True, exist_ok=True)
        (home / f"sessions/{os.getpid()}.json").write_text(json.dumps({"pid": os.getpid(), "sessionId": session}))
        self._transcript = home / f"projects/demo/{session}.jsonl"

    def add_turn(self, words: str) -> None:
        size = len(words) % 40 + 20
        usage = {"input_tokens": 300 * size, "output_tokens": 150 * size, "cache_read_input_tokens": 9000 * size}
        message = {"id": uuid.uuid4().hex, "role": "assistant", "model": "claude-sonnet-4-5", "usage": usage}
        row = {"type": "assistant", "timestamp": datetime.now(UTC).isoformat(), "requestId": "demo", "message": message}
        with self._transcript.open("a") as file:
            file.write(json.dumps(row) + "\n")
