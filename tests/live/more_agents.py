"""The same as `real_agents.py`, for OpenCode 2, Grok Build, Kimi Code, Mistral Vibe and Cline."""

import hashlib
from dataclasses import replace

from tests.live.real_agents import KEY, NEW_LINE, OLD_LINE, ChatAgent, configure_opencode, put


class LaterAgent(ChatAgent):
    """One from the second npm folder, since both OpenCodes install a program of the same name."""

    def __init__(self, scratch, home, project, url):
        super().__init__(scratch / "more", home, project, url)


class Opencode2(LaterAgent):
    name = "opencode2"

    def prepare(self):
        program = min(self.modules.glob("@opencode/cli-linux-*64/bin/opencode"))
        return [program, "--standalone"], configure_opencode(self)

    def server_error(self):
        """It would try again for minutes."""
        return replace(super().server_error(), headers={"x-should-retry": "false"})

    def shell_call(self, command):
        return "shell", {"command": command}

    def edit_call(self, path):
        return "edit", {"path": str(path), "oldString": OLD_LINE, "newString": NEW_LINE}


class Grok(LaterAgent):
    name = "grok"

    def prepare(self):
        lines = [
            "[cli]",
            "auto_update = false",
            "[models]",
            'default = "demo-model"',
            "[model.demo-model]",
            'model = "demo-model"',
            f'base_url = "{self.url}/v1"',
            f'api_key = "{KEY}"',
            "context_window = 128000",
        ]
        put(self.home / ".grok/config.toml", "\n".join(lines))
        (self.home / ".grok/bin").mkdir()
        (self.home / ".grok/bin/grok").symlink_to(self.scratch / "grok")
        return [self.modules / ".bin/grok"], {
            "XAI_API_KEY": KEY,
            "GROK_MAX_RETRIES": "1",
            "GROK_TURN_TRANSIENT_RETRY": "0",
        }

    def shell_call(self, command):
        return "run_terminal_command", {"command": command, "description": "Run a project command"}

    def edit_call(self, path):
        return "search_replace", {"file_path": str(path), "old_string": OLD_LINE, "new_string": NEW_LINE}


class Kimi(LaterAgent):
    name = "kimi"

    def prepare(self, *, trusted=True):
        if trusted:
            key = f"wd_{self.project.name}_{hashlib.sha256(bytes(self.project)).hexdigest()[:12]}"
            put(self.home / ".kimi-code/workspace-trust" / key, {"root": str(self.project), "trustedAt": 1})
        return [self.modules / ".bin/kimi"], {
            "KIMI_MODEL_NAME": "demo-model",
            "KIMI_MODEL_API_KEY": KEY,
            "KIMI_MODEL_BASE_URL": f"{self.url}/v1",
            "KIMI_CODE_NO_AUTO_UPDATE": "1",
            "KIMI_DISABLE_TELEMETRY": "1",
            "KIMI_LOOP_MAX_ATTEMPTS_PER_STEP": "3",
        }

    def shell_call(self, command):
        return "Bash", {"command": command, "description": "Run a project command"}

    def edit_call(self, path):
        return "Edit", {"path": str(path), "old_string": OLD_LINE, "new_string": NEW_LINE}


class Vibe(LaterAgent):
    name = "vibe"

    def prepare(self, *, trusted=True):
        off = ("telemetry", "update_checks", "auto_update", "connectors")
        lines = [
            'active_model = "demo-model"',
            "api_retry_max_elapsed_time = 3",
            *(f"enable_{name} = false" for name in off),
            "[[providers]]",
            'name = "scripted"',
            f'api_base = "{self.url}/v1"',
            'api_key_env_var = "SCRIPTED_KEY"',
            "[[models]]",
            'name = "demo-model"',
            'provider = "scripted"',
        ]
        put(self.home / ".vibe/config.toml", "\n".join(lines))
        put(self.home / ".vibe/trusted_folders.toml", f'trusted = ["{self.project}"]' if trusted else "")
        return [self.scratch / "vibe/bin/vibe", "--agent", "ask"], {"SCRIPTED_KEY": KEY}

    def shell_call(self, command):
        return "bash", {"command": command}

    def edit_call(self, path):
        return "edit", {"file_path": str(path), "old_string": OLD_LINE, "new_string": NEW_LINE}


class Cline(LaterAgent):
    name = "cline"

    def prepare(self):
        name = "openai-compatible"
        settings = {"provider": name, "apiKey": KEY, "model": "demo-model", "baseUrl": f"{self.url}/v1"}
        provider = {"settings": settings, "updatedAt": "2026-01-01T00:00:00.000Z", "tokenSource": "manual"}
        providers = {"version": 1, "lastUsedProvider": name, "modes": {}, "providers": {name: provider}}
        put(self.home / ".cline/data/settings/providers.json", providers)
        environment = {"CLINE_NO_AUTO_UPDATE": "1", "CLINE_DISABLE_CLINE_PASS_NOTICE": "1"}
        return [self.modules / "cline/bin/cline", "--auto-approve", "false"], environment

    def shell_call(self, command):
        return "run_commands", {"commands": [command]}

    def edit_call(self, path):
        return "editor", {"path": str(path), "old_text": OLD_LINE, "new_text": NEW_LINE}
