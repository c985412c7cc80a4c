"""The `hooks` table of a profile: where the agent's own hooks are set, and what their payloads hold."""

from typing import Annotated, Literal

from pydantic import Field

from herd_hooks.screen.section import Section

Text = Annotated[str, Field(min_length=1)]


class HookedTool(Section):
    kind: Literal["permission", "edit"]  # the kind of dialog that follows its call
    argument: Text  # the argument that holds the command or the file
    is_patch: bool = False  # the argument is a patch, which names its files


class StatusLine(Section):
    """A command whose input tells how full the plan's windows are."""

    key: Text  # the key of its entry in the settings, which has the form {"type": "command", "command": ...}
    windows: tuple[Text, ...] = Field(min_length=1)  # dotted paths to objects with the two keys below
    used: Text  # the key of the percentage that is used
    resets_at: Text  # the key of the time of the reset, in seconds


class HookTable(Section):
    home: Text  # the folder of the agent's settings
    home_variable: str = ""  # the variable that moves that folder
    file: Text  # the file in that folder, of the form {"hooks": {EVENT: [...]}}
    timeout: int = Field(default=5, gt=0)  # the hook's time limit, in the agent's own unit
    # What each of the agent's events reports.
    events: dict[str, Literal["call", "end", "failure", "start"]] = Field(min_length=1)
    # the tools whose calls lead to a dialog, by their names
    tools: dict[Annotated[str, Field(pattern=r"^[-A-Za-z0-9_]+$")], HookedTool] = Field(default={})
    reports_every_tool: bool = False  # it reports every tool call, and not only those that ask
    shows_name: bool = False  # it shows a running hook's name in place of its whole command
    folder_argument: str = ""  # the argument that holds the folder in which a command runs
    escape_argument: str = ""  # the argument that is set if a command would leave the sandbox
    message_key: str = ""  # the key of the turn's last message
    approval: dict[str, object] | None = None  # the reply that approves, if one is safe without seeing the screen
    approves_with: str = ""  # a key of the payload, without which only the dialog says why the agent asks
    status_line: StatusLine | None = None  # how to read the input of its status line
    takes_effect: str = ""  # the sentence with which `connect` says when the hooks take effect
