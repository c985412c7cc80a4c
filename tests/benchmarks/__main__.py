import argparse
import json
from pathlib import Path

from tests.benchmarks import chart, cost, history, hooks, hosts, inbox, latency, page, setting, table, tasks, usage

CASES = {
    case.__name__: case
    for case in (
        *(latency.reaction, latency.crowd, latency.agents, latency.start_up, inbox.answer, page.page),
        *(hooks.hook_start_up, hooks.hook_approval),
        hosts.hosts,
        tasks.tasks,
        history.history,
        *(usage.transcript, usage.idle_agents),
        *(cost.idle, cost.busy, cost.working_agents, cost.flood, cost.growth_with_panes, cost.growth_with_rules),
    )
}
PANELS = {
    "reaction": ("Prompt to answer, median", " ms", "median ms"),
    "idle": ("Share of a core, 100 silent panes", "%", "% of a core"),
    "busy": ("Share of a core, 50 panes with spinners", "%", "% of a core"),
}

parser = argparse.ArgumentParser(prog="python -m tests.benchmarks")
parser.add_argument(
    "cases", nargs="*", metavar="CASE", help=f"`all`, or some of {', '.join(CASES)}; else the main table"
)
parser.add_argument("--release", type=Path, help="another version's herd-hooks program, to compare with")
parser.add_argument("--rows", nargs="+", choices=table.ROWS, default=table.USUAL_ROWS, help="of the table")
parser.add_argument("--rounds", type=int, default=3, help="of the table")
parser.add_argument("--chart", type=Path, help="write an SVG of the cases reaction, idle and busy")
options = parser.parse_args()
if unknown := set(options.cases) - {*CASES, "all"}:
    parser.error(f"no case {unknown.pop()}; use {', '.join(CASES)}")

results = {}
if not options.cases:
    setting.RELEASE = options.release and options.release.absolute()
    table.show(options.rows, options.rounds)
for name in CASES if "all" in options.cases else options.cases:
    results[name] = CASES[name]()
    print(name, json.loads(json.dumps(results[name]), parse_float=lambda text: round(float(text), 3)), flush=True)
if options.chart:
    panels = [(title, unit, results[name][key]) for name, (title, unit, key) in PANELS.items() if name in results]
    options.chart.write_text(chart.draw(panels))
