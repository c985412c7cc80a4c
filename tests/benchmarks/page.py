"""A question's way from the inbox to a page that is open in Chromium."""

import statistics
import time
from datetime import datetime

from tests.benchmarks.setting import SILENT, watching
from tests.support.herd import Herd, until
from tests.web.browsing import DESKTOP, Browser, Served

TELL = {"id": "tell", "on": "prompt", "match": {"contains": "Name?"}, "do": [{"notify": "it asks"}]}
NOTE_ARRIVALS = """
arrived = {};
new MutationObserver(() => {
  for (const {id} of document.querySelectorAll(".question")) requestAnimationFrame(() => arrived[id] ??= Date.now());
}).observe(document.body, {childList: true, subtree: true});
"""


def page(rounds=40, panes=50):
    """From the time in the log's `asked` entry to the start of the frame that shows the card."""
    times = []
    with Herd() as herd, Served(herd) as served, Browser() as browser:
        for _ in range(panes):
            herd.program(SILENT)
        pane = herd.program("for n in range(10**6): wait_for(f'ask-{n}'); ask(f'{n}. Name? ')")
        with watching(herd, "herd-hooks", more=[TELL]):
            browser.visit(served, DESKTOP)
            browser.run(NOTE_ARRIVALS)
            for n in range(rounds):
                herd.open(f"ask-{n}")
                time.sleep(1)  # asking the browser meanwhile would slow it
                card = browser.find(".question").get_attribute("id")
                asked = herd.logs("asked", question=card.rpartition("/")[2])
                arrived = until(lambda card=card: browser.run("return arrived[arguments[0]]", card))
                times.append(arrived - datetime.fromisoformat(asked["time"]).timestamp() * 1000)
                pane.type("Enter")
                browser.lacks(".question")
    percentile = statistics.quantiles(times, n=20)[-1]
    return {"median ms": statistics.median(times), "95th percentile ms": percentile, "x 100 ms": percentile / 100}
