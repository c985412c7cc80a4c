"""Install the agents and a fresh wheel into a scratch folder, then run their tests where there is no network.

    python tests/live/run_agents.py [--scratch DIR] [pytest's options]

Needs Linux, root (for unshare), tmux, git, iproute2, Node 22, and Python 3.11 or 3.12 (for Aider).
Mistral Vibe is tested if `python3.12` is on PATH.
"""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
SUITE = tuple(
    f"tests/live/test_{name}.py"
    for name in (
        "more_agents",
        "agents",
        "hooks",
        "inbox",
        "night",
        "overnight",
        "protections",
        "restore",
        "screens",
        "tasks",
        "usage",
    )
)
NODE_PACKAGES = (
    "@anthropic-ai/claude-code@2.1.358",
    "@openai/codex@0.177.3",
    "@google/gemini-cli@0.72.0",
    "opencode-ai@1.19.5",
    "@github/copilot@1.0.102",
    "@qwen-code/qwen-code@0.24.4",
    "@earendil-works/pi-coding-agent@1.10.0",
)
AIDER = "aider-chat==0.86.2"
# These have a folder of their own, since both OpenCodes install a program of the same name.
MORE_PACKAGES = ("@opencode/cli@2.2.5", "@xai-official/grok@1.0.41", "@moonshot-ai/kimi-code@2.1.0", "cline@3.0.76")
VIBE = "mistral-vibe==3.0.2"
# Grok's launcher would otherwise unpack it into each new home folder.
UNPACK = """
const fs = require("fs"), [packed, program] = process.argv.slice(1);
fs.writeFileSync(program, require("zlib").brotliDecompressSync(fs.readFileSync(packed)), {mode: 0o755});
"""
TOOLS = ("node", "npm", "unshare", "mount", "hostname", "ip", "tmux", "git")
# Only loopback, a private /tmp, and no process that outlives the run.
UNSHARE = ("unshare", "--net", "--uts", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc")
# The scratch folder may lie under /tmp, so it is mounted again from the working directory.
ENTER = """
ip link set lo up
hostname demo
mount -t tmpfs tmp /tmp
mkdir -p "$HERD_LIVE_SCRATCH"
mount --no-canonicalize --bind . "$HERD_LIVE_SCRATCH"
cd "$HERD_LIVE_BUILD/suite"
"$@"
exit
"""


def run(*argv):
    if subprocess.run(list(map(str, argv))).returncode:
        sys.exit(f"`{' '.join(map(str, argv))}` failed; its output above says why")


def pip(venv, *arguments):
    if not (venv / "bin/pip").exists():
        run(sys.executable, "-m", "venv", venv)
    run(venv / "bin/pip", "--quiet", *arguments)


def install_agents(scratch):
    stamp, wanted = scratch / "installed", "\n".join((*NODE_PACKAGES, AIDER, ""))
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing the agents into {scratch}", flush=True)
    run("npm", "install", "--prefix", scratch, "--ignore-scripts", "--no-audit", "--no-fund", *NODE_PACKAGES)
    pip(scratch / "aider", "install", AIDER)
    stamp.write_text(wanted)


def install_more_agents(folder):
    stamp, wanted = folder / "installed", "\n".join((*MORE_PACKAGES, VIBE, ""))
    is_current = stamp.exists() and stamp.read_text() == wanted
    if not is_current:
        run("npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", *MORE_PACKAGES)
        run("node", "-e", UNPACK, next(folder.glob("node_modules/@xai-official/*/bin/grok.br")), folder / "grok")
    if (python := shutil.which("python3.12")) and not (is_current and (folder / "vibe/bin/vibe").exists()):
        run(python, "-m", "venv", folder / "vibe")
        pip(folder / "vibe", "install", VIBE)
    stamp.write_text(wanted)


def install_product(build):
    shutil.rmtree(build / "wheel", ignore_errors=True)
    pip(build / "product", "wheel", "--no-deps", "--wheel-dir", build / "wheel", CHECKOUT)
    [wheel] = (build / "wheel").iterdir()
    pip(build / "product", "install", "--force-reinstall", "--no-deps", wheel)
    pip(build / "product", "install", wheel, "pytest", "pytest-xdist")


def copy_suite(suite):
    """Away from the checkout, the tests can import only the installed product."""
    shutil.rmtree(suite, ignore_errors=True)
    for folder in ("tests/live", "tests/support"):
        shutil.copytree(CHECKOUT / folder, suite / folder)
    for name in ("pyproject.toml", "tests/__init__.py"):
        shutil.copy(CHECKOUT / name, suite / name)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    parser.add_argument("--scratch", type=Path, default=cache / "herd-hooks-live", help="default: %(default)s")
    options, for_pytest = parser.parse_known_args()
    if sys.platform != "linux" or os.geteuid():
        sys.exit("the agents run in Linux namespaces, which need root; run this as root on Linux")
    tools = {name: shutil.which(name) for name in TOOLS}
    if missing := [name for name, path in tools.items() if path is None]:
        sys.exit(f"{', '.join(missing)} not found on PATH; install what is missing and run this again")
    scratch = options.scratch.resolve()
    for path in map(Path, tools.values()):
        if path.is_relative_to("/tmp") and not path.is_relative_to(scratch):
            sys.exit(f"the agents get a /tmp of their own, which hides {path}; install it elsewhere, or in {scratch}")
    scratch.mkdir(parents=True, exist_ok=True)
    install_agents(scratch)
    install_more_agents(scratch / "more")
    build = scratch / "builds" / hashlib.sha256(bytes(CHECKOUT)).hexdigest()[:8]  # checkouts share only the agents
    install_product(build)
    copy_suite(build / "suite")
    folders = dict.fromkeys([*(str(Path(path).parent) for path in tools.values()), "/usr/bin", "/bin"])
    environment = {"PATH": os.pathsep.join(folders), "LANG": "C.UTF-8"}
    environment |= {"HERD_LIVE_SCRATCH": str(scratch), "HERD_LIVE_BUILD": str(build)}
    pytest = (str(build / "product/bin/python"), "-m", "pytest", *SUITE, *for_pytest)
    os.chdir(scratch)
    os.execvpe("unshare", [*UNSHARE, "sh", "-ec", ENTER, "sh", *pytest], environment)


if __name__ == "__main__":
    main()
