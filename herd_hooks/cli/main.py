"""The entry point."""

from herd_hooks.cli.app import run


def main() -> int:
    return run()
