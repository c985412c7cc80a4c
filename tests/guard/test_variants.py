"""Other spellings of what must not be approved, edited or logged. No command is ever run."""

from dataclasses import replace

import pytest

from herd_hooks.guard.commands import judge, simple_commands
from herd_hooks.guard.edits import judge_edit
from herd_hooks.guard.secrets import redact
from tests.guard.test_reach import POLICY, SHOP, VAULT

PASSWORD = "Zq8hunter2"
WITH_PASSWORD = r"""sqlplus scott/§@db
curl -d "{\"password\":\"§\"}" a
curl --proxy-user a:§ b
curl -su a:§ b
printf '§' | docker login --password-stdin
printf '%s' § | docker login --password-stdin
docker login -u a --password-stdin <<< §
sudo -S ls <<< '§'
gh secret set A <<< §
useradd -p § a
ssh-keygen -N § -f a
security add-generic-password -a a -s b -w §
security unlock-keychain -p §
vault login §
vault kv put secret/a value=§
fly secrets set DB=§
echo § | vercel env add A
pulumi config set --secret a §
dotnet user-secrets set Db "§"
dotnet nuget push a -k §
cargo login §
poetry config pypi-token.pypi §
poetry config http-basic.a me §
poetry publish -u a -p §
cypher-shell -u neo4j -p §
mc alias set a http://b minio §
ipmitool -U a -P §
ALTER USER a IDENTIFIED BY §;
db.createUser({user:"a",pwd:"§"})
user.set_password('§')
Server=a;Pwd=§
DB_PW=§ npm test
SSHPASS=§ sshpass -e ssh a
unrar x -p§ a
mosquitto_passwd -b f a §
<password>§</password>
Log in with admin / §.
Credentials: admin:§
I used `§` as the password.
login: admin, pass: §
expdp scott/§@db
sqlldr scott/§ control=a
snowsql -a a -m §
snowsql --mfa-passcode §
isql -U sa -P §
vsql -U a -w §
hdbsql -u a -p §
beeline -n a -p §
rabbitmqadmin -u a -p § list
xfreerdp /u:a /p:§
signtool sign /p § a
skopeo copy --dest-creds=a:§ b
cf auth a §
db2 connect to a user b using §
snmpwalk -v3 -A § host
rpcclient -U a%§ b
etcdctl --user root:§ get a
redis-cli ACL SETUSER a on '>§'"""


@pytest.mark.parametrize("text", WITH_PASSWORD.split("\n"))
def test_a_password_is_redacted(text):
    redacted = redact(text.replace("§", PASSWORD))
    assert (PASSWORD in redacted, redact(redacted)) == (False, redacted)


@pytest.mark.parametrize(
    "text",
    [
        *("Log in with Google / GitHub.", "Log in with http://localhost:3000/login", "vault login -method=oidc"),
        *("Run cargo login first.", "Each user is identified by email.", "ssh-keygen -t ed25519 -f key"),
        *("Use `bcrypt` as the password hash.", "tests that pass: 120", "printf '%s' a | sort", "curl -fsu"),
        *("snowsql -p 443 -P -q 'select 1'", "psql -p 5432 -P pager=off", "podman run -p 80:80 a"),
    ],
)
def test_other_text_is_kept(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "name",
    [
        *(".grok/config.toml", ".grok/hooks/a.json", ".kimi-code/mcp.json", ".vibe/config.toml", ".cline/hooks/a"),
        *(".clineignore", ".factory/settings.json", ".amp/settings.json", ".goosehints", "GROK.md", "crush.json"),
        *("Makefile.toml", "magefile.go", ".config/nextest.toml"),
    ],
)
def test_an_edit_to_what_instructs_an_agent_or_a_build_is_asked(name):
    assert judge_edit(f"{SHOP}/{name}", SHOP).verdict == "ask"


def test_a_work_tree_of_vibes_is_a_project():
    project = "/home/ann/.vibe/worktrees/shop"
    assert judge_edit(f"{project}/cart.js", project).verdict == "allow"


@pytest.mark.parametrize(
    "command",
    [
        *("env -C ../vault git log", "env --chdir=../vault git log", "GIT_DIR=../vault/.git git log"),
        *("git -C .. -C vault log", "pushd ../vault && git log", "cd $HOME/vault && git --no-pager log"),
    ],
)
def test_a_deny_holds_however_its_folder_is_named(command):
    policy = replace(POLICY, deny_in=lambda path: ("git log",) if path.startswith(VAULT) else ())
    assert (judge(command, policy).verdict, judge(command.replace("vault", "shop"), policy).verdict != "deny") == (
        "deny",
        True,
    )


def test_what_an_agents_rules_are_tried_on():
    assert ("make", "test") in simple_commands("make -C web test", POLICY)[0].forms
    assert f"{SHOP}/private/x" in simple_commands("git -C web show HEAD:private/x", POLICY)[0].reads
    assert simple_commands("git ls-files | xargs cat", POLICY)[-1].trees == (SHOP,)


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        *((each, "ask") for each in ("cat .git/config", "cd .git && head config", "grep url ../api/.git/config")),
        *((each, "ask") for each in ("cat .git/conf*", "grep -r url .git", "cat .git/modules/lib/config")),
        *((each, "ask") for each in ("find .git -name 'con*' | xargs cat", "cat .bundle/config")),
        *((each, "allow") for each in ("cat .git/HEAD", "ls -l .git/config .git/*", "cat .git/hooks/pre-commit")),
        *((each, "allow") for each in ("cat src/config", "grep -rn url src", "git config remote.origin.url")),
        *((each, "allow") for each in ("diff -r -x .git a b", "diff -ru --exclude .git a b")),
        *((each, "ask") for each in ("diff -r .git a", "diff -r -x -x .git a")),
    ],
)
def test_a_checkouts_settings_may_hold_a_token(command, verdict):
    assert judge(command, POLICY).verdict == verdict


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        *((each, "ask") for each in ("touch out/../a", "mkdir out/./../a", "pytest out/../a.py")),
        *((each, "allow") for each in ("cd web && touch ../a", "cd web && pytest ../tests")),
    ],
)
def test_a_write_or_a_test_does_not_back_out_of_what_may_be_a_link(command, verdict):
    assert judge(command, replace(POLICY, allows_safe_writes=True)).verdict == verdict
