"""Manage rules, presets and settings from Python. docs/api.md describes it.

Every function works on the user's config folder and raises HerdError. A running daemon picks up each change.
"""

from herd_hooks.api.catalog import RuleEntry, get_rule, get_schema, list_problems, list_rules
from herd_hooks.api.editing import Change
from herd_hooks.api.exporting import Export, export_rules
from herd_hooks.api.herd import (
    answer_question,
    follow_events,
    get_status,
    list_questions,
    list_queue,
    remove_message,
    send_message,
    wait_for_state,
)
from herd_hooks.api.hosts import add_host, list_hosts, remove_host
from herd_hooks.api.importing import Import, import_rules
from herd_hooks.api.log import clear_log, get_report, read_log
from herd_hooks.api.presets import Preset, install_preset, list_presets, uninstall_preset
from herd_hooks.api.restoring import forget_agents, list_lost_agents, restore_agents
from herd_hooks.api.rules import (
    add_rule,
    clone_rule,
    disable_rule,
    enable_rule,
    move_rule,
    remove_rule,
    replace_rule_text,
    update_rule,
)
from herd_hooks.api.settings import get_settings, update_settings
from herd_hooks.api.suggestions import Suggestion, accept_suggestion, list_suggestions
from herd_hooks.api.tasks import list_tasks, move_to_front, parse_task_list, retry_task, send_tasks, wait_for_tasks
from herd_hooks.api.trial import PatternMatch, find_matching_rules, match_pattern, try_pane, try_text
from herd_hooks.errors import HerdError, NeedsForceError

__all__ = [
    "Change",
    "Export",
    "HerdError",
    "Import",
    "NeedsForceError",
    "PatternMatch",
    "Preset",
    "RuleEntry",
    "Suggestion",
    "accept_suggestion",
    "add_host",
    "add_rule",
    "answer_question",
    "clear_log",
    "clone_rule",
    "disable_rule",
    "enable_rule",
    "export_rules",
    "find_matching_rules",
    "follow_events",
    "forget_agents",
    "get_report",
    "get_rule",
    "get_schema",
    "get_settings",
    "get_status",
    "import_rules",
    "install_preset",
    "list_hosts",
    "list_lost_agents",
    "list_presets",
    "list_problems",
    "list_questions",
    "list_queue",
    "list_rules",
    "list_suggestions",
    "list_tasks",
    "match_pattern",
    "move_rule",
    "move_to_front",
    "parse_task_list",
    "read_log",
    "remove_host",
    "remove_message",
    "remove_rule",
    "replace_rule_text",
    "restore_agents",
    "retry_task",
    "send_message",
    "send_tasks",
    "try_pane",
    "try_text",
    "uninstall_preset",
    "update_rule",
    "update_settings",
    "wait_for_state",
    "wait_for_tasks",
]
