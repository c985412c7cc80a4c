"""How a path in a profile names an environment variable: `${NAME}`, `${NAME:-default}` or a leading `~`."""

import re

VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")


def with_home(path: str, home: str) -> str:
    """Expand a leading `~` to an agent's home, which may differ from our own."""
    return home + path[1:] if path.partition("/")[0] == "~" else path
