"""A pretend program that asks one question: questions.py SCENE DELAY ANSWERS_FILE. It does nothing else."""

import signal
import sys
import time
from pathlib import Path

SCENES = {
    "installer": ("3 packages to install.", "Continue? [y/n] ", "Installed."),
    "jobs": ("job 41 passed", "job 42 failed. Retry which? ", "The retry passed."),
    "cleanup": ("This will delete every backup.", "Continue? [y/n] ", "(Only pretending.)"),
}


def main() -> None:
    scene, delay, answers = sys.argv[1:]
    before, question, after = SCENES[scene]
    print(before, flush=True)
    time.sleep(float(delay))
    answer = input(question)
    Path(answers).write_text(answer)
    print(after, end="", flush=True)
    signal.pause()


if __name__ == "__main__":
    main()
