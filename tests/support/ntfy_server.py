"""A real ntfy server on loopback, and the phone that reads it."""

import json
import shutil
import socket
import subprocess

import httpx

from tests.support.herd import until

TOPIC = "herd-test-5c1e"


class NtfyServer:
    def __init__(self, folder, **options):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url, self._process = f"http://127.0.0.1:{self.port}", None
        self.web = httpx.Client(base_url=self.url, trust_env=False, verify=False)
        self.config = folder / "ntfy.yml"
        usual = {"listen-http": f"127.0.0.1:{self.port}", "cache-file": str(folder / "ntfy.db")}
        self.config.write_text(json.dumps(usual | {"visitor-request-limit-burst": 10**6} | options))

    def __enter__(self):
        self._process = subprocess.Popen(["ntfy", "serve", "-c", self.config], stderr=subprocess.DEVNULL)
        until(self._listens)
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def administer(self, command, *arguments, **environment):
        argv = [shutil.which("ntfy"), command, "-c", self.config, *arguments]
        done = subprocess.run(argv, env=environment, check=True, capture_output=True, text=True)
        return done.stdout + done.stderr

    def events(self, topic=TOPIC, **options):
        return list(map(json.loads, self.web.get(f"/{topic}/json?poll=1", **options).text.splitlines()))

    def pushes(self, words, count=1, **options):
        """Wait for that many pushes that hold these words."""

        def found():
            return [each for each in self.events(**options) if words in each.get("message", "")]

        until(lambda: len(found()) >= count)
        return found()

    def press(self, push, label):
        (button,) = (action for action in push["actions"] if action["label"] == label)
        self.web.post(button["url"], content=button["body"], headers=button.get("headers")).raise_for_status()
