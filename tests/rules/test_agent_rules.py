"""Each agent's own format for rules, and what a command or a path meets in it."""

import json

import pytest

from herd_hooks.rules.agent_rules.formats import Anchors, Source, read_rules

ANCHORS = Anchors("/home/me", ("/srv/shop/web", "/srv/shop"))


def rules_of(format_name, *contents, name="/home/me/.agent/settings.json"):
    texts = (each if isinstance(each, str) else json.dumps(each) for each in contents)
    return read_rules(format_name, [Source(name, text.encode()) for text in texts], ANCHORS)


def decisions(rules, *commands):
    assert rules.unreadable == ""
    return [(rule := rules.for_command(each.split())) and rule.decision for each in commands]


@pytest.mark.parametrize(
    ("rule", "fitting", "others"),
    [
        ("Bash(npm test)", ["npm test"], ["npm test cart", "npm run test"]),
        ("Bash(npm test:*)", ["npm test", "npm test cart"], ["npm tests"]),
        ("Bash(npm run test:*)", ["npm run test:unit"], ["npm run lint"]),
        ("Bash(git *)", ["git", "git log -5"], ["gitk"]),
        ("Bash(git * main)", ["git log main"], ["git log"]),
        ("Bash(ls [a]?)", ["ls [a]?"], ["ls ab"]),
        ("Bash", ["ls"], []),
        ("*", ["ls"], []),
        ("WebFetch(domain:example.com)", [], ["ls"]),
    ],
)
def test_claudes_command_rules(rule, fitting, others):
    rules = rules_of("claude", {"permissions": {"ask": [rule], "allow": ["Bash"]}})
    assert decisions(rules, *fitting, *others) == ["ask"] * len(fitting) + [None] * len(others)


@pytest.mark.parametrize(
    ("pattern", "fitting", "others"),
    [
        ("./private/**", ["/srv/shop/private/a/b", "/srv/shop/web/private/a", "/srv/shop/pri*/a"], ["/srv/shop/src/a"]),
        ("private", ["/srv/shop/a/private/b"], ["/srv/shop/privateer"]),
        ("*.csv", ["/srv/shop/a/B.CSV", "/srv/shop/b*"], ["/srv/shop/*.js", "/srv/other/a.csv"]),
        ("./.notes", ["/srv/shop/.n*"], ["/srv/shop/*"]),
        ("~/diary/*.md", ["/home/me/diary/a.md"], ["/home/me/diary/a.txt"]),
        ("//srv/data/**", ["/srv/data/a"], ["/srv/shop/srv/data/a"]),
        ("/docs/**", ["/srv/shop/docs/a", "/home/me/.agent/docs/a"], ["/srv/shop/src/docs/a"]),
    ],
)
def test_claudes_path_rules(pattern, fitting, others):
    rules = rules_of("claude", {"permissions": {"deny": [f"Read({pattern})"]}})
    assert [path for path in fitting + others if rules.for_path("read", path)] == fitting


def test_a_search_meets_the_rules_below_its_folder():
    rules = rules_of("claude", {"permissions": {"deny": ["Read(./private/**)"]}})
    folders = ["/srv/shop", "/srv/shop/private/a", "/srv/shop/src"]
    assert [each for each in folders if rules.for_path("read", each, is_tree=True)] == folders[:2]


def test_a_deny_in_any_file_beats_an_ask():
    rules = rules_of("qwen", {"permissions": {"deny": ["Shell(git log)"]}}, {"permissions": {"ask": ["Bash(git *)"]}})
    assert decisions(rules, "git log -5", "git status") == ["deny", "ask"]


def test_rules_in_a_flag():
    rules = read_rules("qwen", [Source("--deny-tool", b"shell(git log), shell(npm:*)", is_flag=True)], ANCHORS)
    assert decisions(rules, "git log -5", "npm test", "ls") == ["deny", "deny", None]


def test_codexs_rules():
    text = """
RUNNERS = ["npm", "yarn"]
prefix_rule(pattern=[RUNNERS, "test"], decision="prompt", justification="shared database")
prefix_rule(["git", "log"], "forbidden")
prefix_rule(pattern=["ls"])
for target in ["all"]:
    prefix_rule(pattern=["make", target], decision="prompt")
"""
    rules = rules_of("codex", text, name="a.rules")
    got = decisions(rules, "yarn test cart", "git log", "make docs", "npm ls", "ls", "git")
    assert got == ["ask", "deny", "ask", None, None, None]


def test_codexs_requirements():
    text = '[rules]\nprefix_rules = [{pattern = [{token = "git"}, {any_of = ["log", "show"]}], decision = "prompt"}]'
    assert decisions(rules_of("codex", text, name="requirements.toml"), "git show", "git diff") == ["ask", None]


def test_geminis_policies_go_by_priority():
    text = r"""
rule = [
  {commandPrefix = ["git", "make"], decision = "ask_user", priority = 100},
  {toolName = "run_shell_command", commandPrefix = "git status", decision = "allow", priority = 200},
  {commandPrefix = "make", decision = "allow", priority = 900, modes = ["yolo"]},
  {commandRegex = "npm (test|ls)", decision = "deny", priority = 1},
  {toolName = "*", argsPattern = '\x00"command":"cargo ', decision = "ask_user", priority = 1},
  {toolName = "*", mcpName = "jira", decision = "deny", priority = 999},
  {toolName = ["replace", "read_file"], argsPattern = '"file_path":"db/', decision = "ask_user", priority = 1},
]"""
    rules = rules_of("gemini", text, name="mine.toml")
    got = decisions(rules, "git log", "git status -s", "gitk", "make", "npm ls", "cargo test", "ls")
    assert got == ["ask", None, None, "ask", "deny", "ask", None]
    assert [bool(rules.for_path("edit", f"/srv/shop/{each}/a")) for each in ("db", "src")] == [True, False]


def test_opencodes_last_rule_decides_and_a_blanket_ask_reserves_nothing():
    bash = {"*": "ask", "git *": "ask", "git status*": "allow"}
    later = {"permissions": [{"action": "shell", "resource": "npm test *", "effect": "deny"}]}
    rules = rules_of("opencode", {"permission": {"bash": bash, "edit": {"*": "ask", "*.sql": "ask"}}}, later)
    assert decisions(rules, "git log", "git status", "npm test", "ls") == ["ask", None, "deny", None]
    assert [bool(rules.for_path("edit", f"/srv/shop/db/a.{each}")) for each in ("sql", "js")] == [True, False]


def test_only_the_persons_own_hooks_count():
    def group(matcher, command):
        return {"matcher": matcher, "hooks": [{"type": "command", "command": command}]}

    groups = [group("", "exec /bin/herd-hooks hook gemini"), group("write_.*|web_fetch", "check-edit")]
    assert rules_of("gemini", {"hooks": {"BeforeTool": groups}}).hooked == {"edit"}


@pytest.mark.parametrize(
    ("format_name", "name", "text"),
    [
        ("claude", "settings.json", '{"permissions": {"ask": ['),
        ("claude", "settings.json", '{"permissions": {"ask": [3]}}'),
        ("codex", "a.rules", "prefix_rule(("),
        ("gemini", "a.toml", "[[rule]]\ndecision = 'maybe'"),
        ("gemini", "a.toml", "[[rule]]\ndecision = 'deny'\ncommandRegex = '('"),
        ("opencode", "opencode.json", "[]"),
    ],
)
def test_a_broken_file_is_named(format_name, name, text):
    assert rules_of(format_name, text, name=name).unreadable.startswith(name)


@pytest.mark.parametrize("text", ["", "\ufeff{}", '{"permissions": {"ask": [],}, // mine\r\n}'])
def test_a_file_as_people_save_it_is_read(text):
    assert rules_of("claude", text).unreadable == ""


def toml_rules(format_name, *contents):
    return rules_of(format_name, *contents, name="/home/me/.agent/config.toml")


@pytest.mark.parametrize(
    ("format_name", "content", "fitting", "others"),
    [
        ("grok", '[permission]\nask = ["Bash(npm t)"]', ["npm test", "npm t"], ["npm run test"]),
        ("grok", '[permission]\nask = ["Bash(git *)"]\nallow = ["Bash"]', ["git log"], ["gitleaks"]),
        ("grok", '[permission]\nask = ["Bash(sed:*)", "Bash(ls -[lR])"]', ["sed-custom a", "ls -R"], ["ls -a"]),
        ("grok", '[permission]\nrules = [{action = "ask", tool = "bash", pattern = "make *"}]', ["make a"], ["ls"]),
        ("grok", '[[permission.rules]]\naction = "ask"', ["ls"], []),
        ("grok", '[permission]\nrules = [{action = "allow", tool = "bash"}]\nask = ["MCPTool(*)"]', [], ["ls"]),
        ("kimi", '[[permission.rules]]\ndecision = "ask"\npattern = "Bash(npm test*)"', ["npm test a/b"], ["npm ls"]),
        ("kimi", '[[permission.ask]]\ntool = "Bash"\nmatch = "{npm,yarn} *"', ["npm ls", "yarn a"], ["pnpm ls"]),
        ("kimi", '[permission.ask]\npattern = "Bash(!git @(log|diff)*)"', ["ls", "git show"], ["git diff -w"]),
        ("kimi", '[[permission.rules]]\ndecision = "ask"\npattern = "{Bash,Write}"', ["ls"], []),
        ("vibe", '[tools.bash]\nsensitive_patterns = ["npm"]', ["npm", "npm test"], ["npmx"]),
        ("vibe", '[tools.bash]\npermission = "ask"\nallowlist = ["git"]', [], ["ls"]),
    ],
)
def test_command_rules_in_toml(format_name, content, fitting, others):
    assert decisions(toml_rules(format_name, content), *fitting, *others) == ["ask"] * len(fitting) + [None] * len(
        others
    )


@pytest.mark.parametrize(
    ("format_name", "content", "access", "fitting", "others"),
    [
        ("grok", '[permission]\ndeny = ["Read(**/*.csv)"]', "read", ["/data/a.csv"], ["/srv/shop/a.js"]),
        ("grok", '[permission]\ndeny = ["Grep(hr/**)", "Grep"]', "read", ["/srv/shop/hr/a"], ["/srv/shop/a"]),
        ("grok", '[permission]\nrules = [{action = "ask", tool = "edit"}]', "edit", ["/srv/shop/a"], []),
        ("kimi", '[[permission.ask]]\npattern = "Edit(*.{sql,tf})"', "edit", ["/srv/shop/a/b.tf"], ["/srv/shop/a"]),
        ("kimi", '[[permission.ask]]\npattern = "Write(!src/**)"', "edit", ["/srv/shop/a"], ["/srv/shop/src/a"]),
        ("vibe", '[tools.read_file]\ndenylist = ["*/hr/*"]', "read", ["/srv/shop/a/hr/b/c"], ["/srv/shop/hrm"]),
        ("vibe", '[tools.read_file]\ndenylist = ["/srv/*.csv"]', "read", ["/srv/shop/a.csv"], ["/srv/shop/a"]),
        ("vibe", '[tools.edit]\nsensitive_patterns = ["**/*.sql"]', "edit", ["/srv/shop/a.sql"], ["/srv/shop/a"]),
        ("vibe", '[tools.read_file]\npermission = "ask"', "read", ["/srv/shop/a"], []),
    ],
)
def test_path_rules_in_toml(format_name, content, access, fitting, others):
    rules = toml_rules(format_name, content)
    assert [path for path in fitting + others if rules.for_path(access, path)] == fitting


def test_vibes_denials():
    rules = toml_rules("vibe", '[tools.bash]\ndenylist = ["git log"]\ndenylist_standalone = ["make"]')
    assert decisions(rules, "git log -5", "make", "make test") == ["deny", "deny", None]


def test_grok_takes_claudes_settings_and_a_flag_but_not_the_prompt_after_it():
    flags = [Source("--deny", each, is_flag=True) for each in (b"Bash(make a,b),Bash(ls)", b"Run Bash here")]
    rules = read_rules("grok", [Source("settings.json", b'{"permissions": {"ask": ["Bash(npm)"]}}'), *flags], ANCHORS)
    assert decisions(rules, "npm test", "make a,b", "ls", "pwd") == ["ask", "deny", "deny", None]


@pytest.mark.parametrize("format_name", ["grok", "kimi", "vibe"])
@pytest.mark.parametrize("content", ["[permission", "permission = 3\ntools = 3"])
def test_a_broken_toml_file_is_named(format_name, content):
    assert "config.toml" in toml_rules(format_name, content).unreadable


@pytest.mark.parametrize(
    "rules",
    [
        'permission:\n  bash:\n    "*": ask\n\n    "npm test*": ask',
        "permissions:\n- {action: shell, resource: npm test *, effect: ask}",
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_opencodes_rules_at_the_head_of_an_agents_file(rules, end):
    text = f"---\ndescription: Use it: often\n{rules}\nmode: primary\n---\npermission: deny\n".replace("\n", end)
    assert decisions(rules_of("opencode", text, name="/srv/shop/build.md"), "npm test", "ls") == ["ask", None]


def test_opencodes_patch_is_an_edit():
    assert rules_of("opencode", {"permission": {"apply_patch": {"*.sql": "ask"}}}).for_path("edit", "/srv/shop/a.sql")
