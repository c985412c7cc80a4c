import json

from herd_hooks.system.machine.places import state_dir
from tests.support.config_folder import config_folder, write  # noqa: F401

SEED = "npm run seed"


def answers(subject, times=3, **more):
    entry = {"event": "answered", "kind": "permission", "by": "cli", "approves": True, "project": "/srv/shop"}
    return [entry | {"subject": subject} | more] * times


def log(folder, monkeypatch, *entries):
    monkeypatch.setenv("XDG_STATE_HOME", str(folder.root / "state"))
    write(state_dir(str(folder.root / "socket")) / "log.jsonl", "".join(json.dumps(each) + "\n" for each in entries))


def test_only_what_the_person_kept_approving_and_an_entry_would_allow_is_suggested(folder, monkeypatch):
    log(
        folder,
        monkeypatch,
        *answers(SEED) + answers("gen often", 5, by="dashboard") + answers(SEED, 1, approves=False, project="/srv/b"),
        *answers("gen twice", 2) + answers("gen twice", 1, project="/srv/b") + answers("gen ruled", by="rule"),
        *answers("gen scripted", by="script"),
        *answers("gen refused") + answers("gen refused", 1, approves=False),
        *answers("gen told") + answers("gen told", 1, approves=None, answer="No, and tell it why"),
        *answers("gen unseen", approves=None, by="pane") + answers("gen cut", truncated=True),
        *answers("npm test") + answers("rm -rf build") + answers("gen > a") + answers("gen --token [redacted]"),
        *answers("cart.js", kind="edit") + answers("gen homeless", project=None) + answers(None),
    )
    assert folder.cli_json("suggest")["suggestions"] == [
        {"allow": "gen often", "project": "/srv/shop", "approved": 5},
        {"allow": SEED, "project": "/srv/shop", "approved": 3},
    ]
    assert "herd-hooks suggest --add 'gen often'" in folder.cli("suggest")[1]
    assert folder.snapshot() == {}


def test_add_allows_one_suggestion_in_one_project(folder, monkeypatch):
    log(folder, monkeypatch, *answers(SEED), *answers(SEED, project="/srv/blog"))
    assert "is not suggested" in folder.cli("suggest", "--add", "npm run deploy")[2]
    assert "name one with --in" in folder.cli("suggest", "--add", SEED)[2]
    assert folder.cli("suggest", "--add", SEED, "--in", "/srv/blog")[0] == 0
    assert folder.data("settings.json")["projects"] == {"/srv/blog": {"guard": {"allow_exact": [SEED]}}}
    assert [each["project"] for each in folder.cli_json("suggest")["suggestions"]] == ["/srv/shop"]


def test_tests_that_were_let_out_of_codexs_sandbox_are_suggested(folder, monkeypatch):
    write(folder.path / "agents/codex.json", {"permissions": {"leaves_sandbox": True}})
    log(
        folder,
        monkeypatch,
        *answers("npm test", pane="%1", agent="codex"),
        *answers("git status", pane="%1", agent="codex"),
    )
    assert [each["allow"] for each in folder.cli_json("suggest")["suggestions"]] == ["npm test"]
