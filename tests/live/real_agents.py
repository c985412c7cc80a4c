"""What makes each agent start offline, and how its model asks for a command or an edit, or fails."""

import json
from pathlib import Path

from tests.live.scripted_model import Refusal, Reply

KEY = "sk-made-up-for-the-scripted-model-0000"
OLD_LINE, NEW_LINE = "export const shipping = 5;", "export const shipping = 7;"


def put(path: Path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")


class Agent:
    name: str

    def __init__(self, scratch, home, project, url):
        self.scratch, self.home, self.project, self.url = scratch, home, project, url
        self.modules = scratch / "node_modules"

    def is_turn(self, request):
        return bool(request.get("tools"))

    def runs(self, *commands):
        return Reply("I will run that.", tuple(map(self.shell_call, commands)))

    def edits(self, path):
        return [Reply("I will mend it.", (self.edit_call(path),))]

    def server_error(self):
        return Refusal(500, {"error": {"type": "server_error", "code": "server_error", "message": "Internal error"}})

    def bad_request(self):
        error = {"type": "invalid_request_error", "code": 400, "message": "The history has an orphaned tool result."}
        return Refusal(400, {"type": "error", "error": error})


class Claude(Agent):
    name = "claude"

    def prepare(self, *, trusted=True, subscription=False):
        """Write its settings, and return its argv and environment."""
        state = {
            "hasCompletedOnboarding": True,
            "hasSeenAutoDefaultNudge": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
            "projects": {str(self.project): {"hasTrustDialogAccepted": trusted}},
        }
        put(self.home / ".claude.json", state)
        put(self.home / ".claude/settings.json", {"permissions": {"defaultMode": "default"}})
        return [next(self.modules.glob("@anthropic-ai/claude-code-linux-*64/claude"))], {
            "CLAUDE_CODE_OAUTH_TOKEN" if subscription else "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_MODEL": "demo-model",
            "CLAUDE_CODE_MAX_RETRIES": "2",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def shell_call(self, command):
        return "Bash", {"command": command, "description": "Run a project command"}

    def edit_call(self, path):
        return "Edit", {"file_path": str(path), "old_string": OLD_LINE, "new_string": NEW_LINE}

    def edits(self, path):
        return [Reply("I will read it.", (("Read", {"file_path": str(path)}),)), *super().edits(path)]

    def server_error(self):
        return Refusal(529, {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}})

    def usage_limit(self, resets_at):
        headers = {"status": "rejected", "reset": resets_at, "representative-claim": "seven_day"}
        return Refusal(
            429,
            {"type": "error", "error": {"type": "rate_limit_error", "message": "Rate limited"}},
            {f"anthropic-ratelimit-unified-{name}": value for name, value in headers.items()},
        )


class Codex(Agent):
    name = "codex"

    def prepare(self, *, trusted=True):
        lines = [
            'model = "demo-model"',
            'model_provider = "scripted"',
            'approval_policy = "on-request"',
            'sandbox_mode = "read-only"',
            "check_for_update_on_startup = false",
            "analytics.enabled = false",
            "feedback.enabled = false",
            "[model_providers.scripted]",
            'name = "Scripted"',
            f'base_url = "{self.url}/v1"',
            'env_key = "SCRIPTED_KEY"',
            'wire_api = "responses"',
            "request_max_retries = 0",
            "stream_max_retries = 2",
            *([f'[projects."{self.project}"]', 'trust_level = "trusted"'] if trusted else []),
        ]
        put(self.home / ".codex/config.toml", "\n".join(lines))
        return [self.modules / ".bin/codex", "--no-daemon"], {"SCRIPTED_KEY": KEY}

    def shell_call(self, command):
        arguments = {"cmd": command, "sandbox_permissions": "require_escalated", "justification": "May I run it?"}
        return "exec_command", arguments

    def edit_call(self, path):
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{OLD_LINE}\n+{NEW_LINE}\n*** End Patch"
        return "exec_command", {"cmd": f"apply_patch <<'END'\n{patch}\nEND"}

    def patches(self, change):
        command = f"apply_patch <<'END'\n*** Begin Patch\n{change}\n*** End Patch\nEND"
        return Reply("I will tidy up.", (("exec_command", {"cmd": command}),))

    def usage_limit(self, resets_at):
        return Refusal(429, {"error": {"type": "usage_limit_reached", "resets_at": resets_at}})


class Gemini(Agent):
    name = "gemini"

    def prepare(self, *, trusted=True, vim=False):
        no_updates = {"enableAutoUpdate": False, "enableAutoUpdateNotification": False}
        settings = {
            "general": no_updates | {"maxAttempts": 2, "vimMode": vim},
            "ui": {"errorVerbosity": "full"},
            "model": {"name": "demo-model"},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        }
        put(self.home / ".gemini/settings.json", settings)
        put(self.home / ".gemini/trustedFolders.json", {str(self.project): "TRUST_FOLDER"} if trusted else {})
        return [self.modules / ".bin/gemini"], {
            "GEMINI_API_KEY": KEY,
            "GOOGLE_GEMINI_BASE_URL": self.url,
        }

    def shell_call(self, command):
        return "run_shell_command", {"command": command, "description": "Run it"}

    def edit_call(self, path):
        change = {"file_path": str(path), "instruction": "Mend it", "old_string": OLD_LINE, "new_string": NEW_LINE}
        return "replace", change

    def server_error(self):
        """Any 5xx opens a menu instead of ending the turn."""
        return Refusal(408, {"error": {"code": 408, "status": "DEADLINE_EXCEEDED", "message": "Request timed out."}})

    def overload(self):
        return Refusal(503, {"error": {"code": 503, "status": "UNAVAILABLE", "message": "The model is overloaded."}})


class Aider(Agent):
    name = "aider"

    def prepare(self):
        model = {"litellm_provider": "openai", "mode": "chat", "max_input_tokens": 100_000, "max_output_tokens": 4000}
        models = {"openai/demo-model": model | {"input_cost_per_token": 0, "output_cost_per_token": 0}}
        put(self.home / ".aider.model.metadata.json", models)
        put(self.home / ".aider/caches/model_prices_and_context_window.json", models)
        off = ("check-update", "show-release-notes", "show-model-warnings", "gitignore", "auto-commits", "auto-lint")
        options = ["--model=openai/demo-model", "--edit-format=diff", "--map-tokens=0", "--no-analytics"]
        return [self.scratch / "aider/bin/aider", *options, *(f"--no-{name}" for name in off)], {
            "OPENAI_API_KEY": KEY,
            "OPENAI_API_BASE": f"{self.url}/v1",
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
            "BROWSER": "true",
        }

    def is_turn(self, request):
        return True

    def runs(self, *commands):
        return Reply("".join(f"Run this:\n\n```bash\n{command}\n```\n\n" for command in commands))

    def edits(self, path):
        block = f"<<<<<<< SEARCH\n{OLD_LINE}\n=======\n{NEW_LINE}\n>>>>>>> REPLACE"
        return [Reply(f"I will mend it.\n\n{path.name}\n```js\n{block}\n```\n")] * 2


class ChatAgent(Agent):
    """One that calls tools through the chat completions API."""

    def shell_call(self, command):
        return "bash", {"command": command, "description": "Run a project command"}

    def server_error(self):
        """The header cuts the agent's own retries short."""
        error = {"type": "server_is_overloaded", "message": "The server is overloaded"}
        return Refusal(503, {"error": error}, {"retry-after": 1})


def configure_opencode(agent, *also_off, **more_settings):
    """Write the settings that both major versions take, and return the environment."""
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{agent.url}/v1", "apiKey": KEY},
        "models": {"demo-model": {"limit": {"context": 128_000, "output": 4096}}},
    }
    settings = {
        "model": "scripted/demo-model",
        "provider": {"scripted": provider},
        "permission": {"bash": "ask", "edit": "ask"},
    }
    put(agent.home / ".config/opencode/opencode.json", settings | more_settings)
    off = {f"OPENCODE_DISABLE_{name}": "1" for name in ("MODELS_FETCH", "AUTOUPDATE", *also_off)}
    return off | {"XDG_CONFIG_HOME": agent.home / ".config"}


class Opencode(ChatAgent):
    name = "opencode"

    def prepare(self):
        settings = {"enabled_providers": ["scripted"], "share": "disabled"}
        environment = configure_opencode(self, "LSP_DOWNLOAD", "DEFAULT_PLUGINS", **settings)
        return [min(self.modules.glob("opencode-linux-*64/bin/opencode"))], environment

    def edit_call(self, path):
        return "edit", {"filePath": str(path), "oldString": OLD_LINE, "newString": NEW_LINE}

    def edits(self, path):
        return [Reply("I will read it.", (("read", {"filePath": str(path)}),)), *super().edits(path)]


class Copilot(ChatAgent):
    name = "copilot"

    def prepare(self, *, trusted=True):
        put(self.home / ".copilot/config.json", {"trustedFolders": [str(self.project)] if trusted else []})
        return [self.modules / ".bin/copilot"], {
            "COPILOT_HOME": self.home / ".copilot",
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_MODEL": "demo-model",
            "COPILOT_PROVIDER_BASE_URL": f"{self.url}/v1",
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": "128000",
            "COPILOT_PROVIDER_MAX_OUTPUT_TOKENS": "4096",
            "XDG_CACHE_HOME": "/tmp/copilot-cache",  # it unpacks itself there, which is slow
        }

    def edit_call(self, path):
        return "edit", {"path": str(path), "old_str": OLD_LINE, "new_str": NEW_LINE}


class Qwen(ChatAgent):
    name = "qwen"

    def prepare(self, *, trusted=True, vim=False):
        settings = {
            "general": {"enableAutoUpdate": False, "vimMode": vim},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "openai"}, "folderTrust": {"enabled": not trusted}},
            "model": {"name": "demo-model", "generationConfig": {"maxRetries": 0}},
            "tools": {"approvalMode": "default", "useRipgrep": False},
            "memory": {"enableManagedAutoMemory": False, "enableManagedAutoDream": False},
        }
        put(self.home / ".qwen/settings.json", settings)
        return [self.modules / ".bin/qwen"], {
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": KEY,
            "OPENAI_MODEL": "demo-model",
        }

    def is_turn(self, request):
        return super().is_turn(request) and "[SUGGESTION MODE" not in str(request["messages"][-1])

    def shell_call(self, command):
        return "run_shell_command", {"command": command, "description": "Run it", "is_background": False}

    def edit_call(self, path):
        return "edit", {"file_path": str(path), "old_string": OLD_LINE, "new_string": NEW_LINE}

    def edits(self, path):
        return [Reply("I will read it.", (("read_file", {"file_path": str(path)}),)), *super().edits(path)]


# pi never asks. Its own example of an extension that does asks only about a few commands; this one asks about all.
PI_GATE = """
export default (pi) => pi.on("tool_call", async ({ toolName, input }, { ui }) => {
  const question = `⚠️ Dangerous command:\\n\\n  ${input.command}\\n\\nAllow?`;
  const isRefused = toolName === "bash" && (await ui.select(question, ["Yes", "No"])) !== "Yes";
  return isRefused ? { block: true, reason: "Refused" } : undefined;
});
"""


class Pi(ChatAgent):
    name = "pi"

    def prepare(self):
        provider = {"baseUrl": f"{self.url}/v1", "api": "openai-completions", "apiKey": KEY}
        settings = {"defaultProvider": "scripted", "defaultModel": "demo-model", "retry": {"baseDelayMs": 200}}
        put(
            self.home / ".pi/agent/models.json",
            {"providers": {"scripted": provider | {"models": [{"id": "demo-model"}]}}},
        )
        put(self.home / ".pi/agent/settings.json", settings)
        put(self.home / ".pi/agent/extensions/gate.ts", PI_GATE)
        return [self.modules / ".bin/pi"], {"PI_OFFLINE": "1"}

    def shell_call(self, command):
        return "bash", {"command": command}
