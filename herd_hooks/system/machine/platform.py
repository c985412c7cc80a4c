"""Which system's paths run. HERD_HOOKS_PLATFORM=darwin selects those of macOS anywhere, so that Linux can test them."""

import os
import sys

LIKE_LINUX = (os.environ.get("HERD_HOOKS_PLATFORM") or sys.platform) == "linux"
