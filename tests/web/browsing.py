"""A real Chromium, and `herd-hooks web` for a `Herd`."""

import contextlib
import shutil
import signal
import subprocess
from urllib.parse import urlencode, urlsplit

import httpx
import pytest
from selenium import webdriver
from selenium.common import ElementClickInterceptedException, StaleElementReferenceException
from selenium.webdriver.support.select import Select

from tests.support.herd import until

PHONE, DESKTOP = (360, 780), (1280, 800)
FOREIGN_NAME = "other.example"  # leads to loopback, as after DNS rebinding
needs_chromium = pytest.mark.skipif(
    not (shutil.which("chromium") and shutil.which("chromedriver")), reason="chromium or chromedriver is not installed"
)
_AWAIT = """
const [selector, text] = arguments, deadline = Date.now() + 25_000;
return new Promise(function look(resolve, reject) {
  const found = [...document.querySelectorAll(selector)], value = CONDITION;
  if (value) resolve(value);
  else if (Date.now() > deadline) reject(new Error(`waited for ${selector} ${text} in ${document.body.innerText}`));
  else setTimeout(look, 50, resolve, reject);
});
"""
_AIM = """
const [target] = arguments;
taken = false;
target.addEventListener("click", () => (taken = true));
target.scrollIntoView({block: "center"});
return new Promise((resolve) => setTimeout(resolve, target.dataset.steady ? 500 : 0));
"""
# A toast goes after a few seconds, or gives way to the next, so each is noted as it shows.
_NOTE_TOASTS = """
window.toasts = [];
new MutationObserver(() => {
  const toast = document.querySelector(".toast"), noted = toast && `${toast.classList[1]}: ${toast.textContent}`;
  if (noted && noted !== toasts.at(-1)) toasts.push(noted);
}).observe(document, {subtree: true, childList: true, characterData: true});
"""
_CHOOSE = """
const labels = [...document.querySelectorAll("dialog label")];
labels.find((each) => each.innerText.split("\\n")[0] === arguments[0]).click();
"""


class Served:
    """A command that prints the page's address and serves it. Entered again, `web` takes the same port."""

    def __init__(self, herd, *command):
        self._herd, self._command, self.port = herd, command, 0

    def __enter__(self):
        argv = ["herd-hooks", "-S", self._herd.socket, *(self._command or ("web", "--port", str(self.port)))]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        self._process = subprocess.Popen(argv, env=self._herd.environment, **pipes)
        self.web = httpx.Client(trust_env=False, verify=False, timeout=30)
        self.take(next(line for line in self._process.stdout if "#token=" in line).strip())
        self.web.get("").raise_for_status()
        return self

    def take(self, address):
        """Use this address and its token from now on."""
        self.address = address
        self.url, self.token = address.split("#token=")
        self.port = urlsplit(self.url).port
        self.web.base_url, self.web.headers["Authorization"] = self.url, f"Bearer {self.token}"

    def __exit__(self, *_):
        self.web.close()
        self._process.send_signal(signal.SIGINT)
        said = self._process.communicate(timeout=30)[0]
        assert self._process.returncode == 0 and "Traceback" not in said and self.token not in said, said

    @contextlib.contextmanager
    def away(self):
        self.__exit__()
        try:
            yield
        finally:
            self.__enter__()


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        # It has no sandbox as root, and is to reach nothing but loopback.
        flags = ("headless", "no-sandbox", "disable-gpu", "disable-dev-shm-usage", "no-proxy-server", "hide-scrollbars")
        thrifty = ("disable-site-isolation-trials", "renderer-process-limit=1", "disable-back-forward-cache")
        names = f"MAP {FOREIGN_NAME} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        for flag in (*flags, *thrifty, f"host-resolver-rules={names}"):
            options.add_argument(f"--{flag}")
        self.driver = webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))
        self.run, self.open, self.devtools = self.driver.execute_script, self.driver.get, self.driver.execute_cdp_cmd
        self.devtools("Page.addScriptToEvaluateOnNewDocument", {"source": _NOTE_TOASTS})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.driver.quit()

    def resize(self, size, scheme="light", scale=1):
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": scale, "mobile": size == PHONE}
        self.devtools("Emulation.setDeviceMetricsOverride", metrics)
        self.devtools("Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def find(self, selector):
        return self._await("found[0]", selector)

    def _await(self, condition, selector, text=None):
        """In the page, which costs far less than asking the driver again and again."""
        return self.run(_AWAIT.replace("CONDITION", condition), selector, text)

    def text(self, selector="body"):
        return self.run(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.innerText).join('\\n')", selector
        )

    def shows(self, text, selector="body"):
        self._await("found.some((each) => each.innerText.includes(text))", selector, text)

    def has_notified(self, text, kind="good"):
        """Wait until this page has shown such a toast, which may have gone again."""
        self._await(f"toasts.some((each) => each.startsWith('{kind}') && each.includes(text))", ".toast", text)

    def tap(self, selector):
        """After the moment in which a new button takes no press. Again if it was moved, covered or replaced."""

        def is_taken():
            target = self.find(f"{selector}:not(:disabled)")
            try:
                self.run(_AIM, target)
                target.click()
            except (ElementClickInterceptedException, StaleElementReferenceException):
                return False
            return self.run("return taken")

        until(is_taken)

    def lacks(self, selector):
        self._await("!found.length", selector)

    def choose(self, selector, label):
        self.shows(label, selector)
        Select(self.find(selector)).select_by_visible_text(label)

    def set_mode(self, mode, *choices):
        """In the picker that is open. A choice is a label such as "Window" or "1 hour"."""
        self.find("dialog[open]")
        for label in (mode, *choices):
            self.run(_CHOOSE, label)
        self.tap("dialog .primary")

    def visit(self, served, size=PHONE, **place):
        """A new page, signed in."""
        self.open("about:blank")
        self.resize(size)
        self.open(f"{served.address}&inbox")
        self.find("[data-link=live]")
        if place:
            self.open(f"{served.url}#{urlencode(place)}")

    def faults(self):
        """Exceptions, and what the content policy has stopped."""
        return [each["message"] for each in self.driver.get_log("browser") if each["source"] != "network"]
