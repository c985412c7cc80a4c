"""How a path in a profile names an environment variable: `${NAME}` or `${NAME:-default}`."""

import re

VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")
