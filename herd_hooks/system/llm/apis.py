"""The two HTTP APIs: what a request looks like, and where the reply's text is."""

from collections.abc import Callable, Set
from dataclasses import dataclass
from typing import Any

from herd_hooks.rules.llm_verdict import VERDICT_SCHEMA
from herd_hooks.system.llm.errors import LlmError
from herd_hooks.system.llm.prompt import Prompt

# A verdict is short, but a reasoning model's thoughts count too.
MAX_TOKENS = 4_096

_REFUSED = "the LLM refused to answer; reword the rule's question, or choose another llm.model"
_CUT_SHORT = "the LLM's reply was cut short; choose an llm.model that thinks less, or give it a larger context"


@dataclass(frozen=True, kw_only=True)
class Api:
    default_url: str
    key_variable: str
    endpoint: str
    # Features that some models lack, each with the words by which a server's error names it.
    optional: dict[str, tuple[str, ...]]
    path: Callable[[str], str]
    headers: Callable[[str], dict[str, str]]
    request: Callable[[str, Prompt, Set[str]], dict[str, Any]]
    text: Callable[[object], str | None]


def _openai_request(model: str, prompt: Prompt, features: Set[str]) -> dict[str, Any]:
    request: dict[str, Any] = {
        "model": model,
        "messages": [
            {"role": "system", "content": prompt.instructions(pairs="schema" in features)},
            {"role": "user", "content": prompt.request},
        ],
        # Ollama knows only the older key, and ignores the newer in silence. OpenAI says when it wants that one.
        "max_tokens" if "max_tokens" in features else "max_completion_tokens": MAX_TOKENS,
    }
    if "temperature" in features:
        request["temperature"] = 0
    if "schema" in features:
        schema = {"name": "verdict", "strict": True, "schema": VERDICT_SCHEMA}
        request["response_format"] = {"type": "json_schema", "json_schema": schema}
    return request


def _openai_text(reply: object) -> str | None:
    match reply:
        case {"choices": [{"finish_reason": "content_filter"}, *_]}:
            raise LlmError(_REFUSED)
        case {"choices": [{"message": {"refusal": str(refusal)}}, *_]} if refusal:
            raise LlmError(_REFUSED)
        case {"choices": [{"finish_reason": "length"}, *_]}:
            raise LlmError(_CUT_SHORT)
        case {"choices": [{"message": {"content": str(text)}}, *_]}:
            return text
        case {"choices": [{"message": {"content": list(chunks)}}, *_]}:
            return "".join(map(_block_text, chunks))
    return None


def _anthropic_request(model: str, prompt: Prompt, features: Set[str]) -> dict[str, Any]:
    request: dict[str, Any] = {
        "model": model,
        "system": prompt.instructions(pairs="schema" in features),
        "messages": [{"role": "user", "content": prompt.request}],
        "max_tokens": MAX_TOKENS,
    }
    if "temperature" in features:
        request["temperature"] = 0
    if "schema" in features:
        request["output_config"] = {"format": {"type": "json_schema", "schema": VERDICT_SCHEMA}}
    return request


def _anthropic_text(reply: object) -> str | None:
    match reply:
        case {"stop_reason": "refusal"}:
            raise LlmError(_REFUSED)
        case {"stop_reason": "max_tokens" | "model_context_window_exceeded"}:
            raise LlmError(_CUT_SHORT)
        case {"content": list(blocks)}:
            return "".join(map(_block_text, blocks))
    return None


def _block_text(block: object) -> str:
    match block:
        case {"type": "text", "text": str(text)}:
            return text
    return ""


APIS = {
    "openai": Api(
        default_url="https://api.openai.com/v1",
        key_variable="OPENAI_API_KEY",
        endpoint="/chat/completions",
        optional={
            "temperature": ("temperature",),
            "max_tokens": ("max_tokens",),
            "schema": ("response_format", "json_schema"),
        },
        path=lambda base: base or "/v1",
        headers=lambda key: {"authorization": f"Bearer {key}"} if key else {},
        request=_openai_request,
        text=_openai_text,
    ),
    "anthropic": Api(
        default_url="https://api.anthropic.com",
        key_variable="ANTHROPIC_API_KEY",
        endpoint="/messages",
        optional={
            "temperature": ("temperature",),
            "schema": ("output_config", "output_format", "output format", "structured output"),
        },
        path=lambda base: base.removesuffix("/v1") + "/v1",
        headers=lambda key: {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {}),
        request=_anthropic_request,
        text=_anthropic_text,
    ),
}
