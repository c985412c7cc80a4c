"""Ask an LLM for a verdict on a pane."""

from herd_hooks.system.llm.client import LlmClient
from herd_hooks.system.llm.errors import LlmError

__all__ = ["LlmClient", "LlmError"]
