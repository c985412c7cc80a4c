from tests.support.config_folder import config_folder  # noqa: F401


def test_list(folder):
    assert folder.cli("presets")[1].splitlines() == [
        "NAME     INSTALLED  MODES               DESCRIPTION",
        "approve  no         auto,watch",
        "notify   no         auto,recover,watch  Tells you.",
    ]


def test_install_and_uninstall(folder):
    assert folder.cli("presets", "install", "approve")[1].startswith("installed approve in ")
    approve = folder.cli_json("presets", "list")[0]
    assert (approve["installed"], approve["rules"]) == (True, ["allow", "risky"])
    assert folder.cli_json("presets", "uninstall", "approve")["files"] == [
        f"{folder.path}/rules/installed-presets.json"
    ]
    assert "allow" not in folder.ids()


def test_an_unknown_name(folder):
    message = "herd-hooks: there is no preset `aprove`; did you mean `approve`?\n"
    assert folder.cli("presets", "install", "aprove") == (1, "", message)
