import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from herd_hooks.guard.secrets import redact

BODY = "aB3d" * 9
BEGIN, END = "-----BEGIN RSA " + "PRIVATE KEY-----", "-----END RSA " + "PRIVATE KEY-----"
PREFIXES = ["sk-", "sk-ant-api03-", "sk_live_", "ghp_", "github_pat_", "glpat-", "xoxb-", "AIza", "npm_", "hf_"]
KEYS = {prefix: prefix + BODY for prefix in PREFIXES} | {
    "ntfy": "tk_" + BODY[:29],
    "telegram": "123456789:AA" + BODY[:33],
    "aws": "AKIA" + "A1" * 8,
    "jwt": ".".join(["eyJ" + BODY, "eyJ" + BODY, BODY]),
    "key block": f"{BEGIN}\n{BODY}\n{END}",
}


@pytest.mark.parametrize("kind", KEYS)
def test_keys(kind):
    assert redact(f"found {KEYS[kind]} here") == "found [redacted] here"


@pytest.mark.parametrize(
    "template",
    [
        "PASSWORD={} make",
        "export AWS_SECRET_ACCESS_KEY={}",
        "DB_PASS='{}' run",
        "api_key = {}",
        '{{"token": "{}", "n": 1}}',
        "password: {}",
        "login --password {} -v",
        "login --api-key={} -v",
        "curl -H 'Authorization: Bearer {}' x",
        "Authorization: Basic {}",
        "X-Api-Key: {}",
        "postgres://ann:{}@db/shop",
        "https://example.com/?token={}&page=2",
        "https://hooks.slack.com/services/{}",
        "curl -u ann:{} x",
        "mysql -u root -p{} shop",
        "redis-cli -h db -a {} get cart",
        "redis-cli AUTH {}",
        "redis-cli config set requirepass {}",
        "docker login -u me -p {} registry.example",
        "helm registry login -u me -p '{}' host",
        "echo {} | docker login -u me --password-stdin",
        "az login --service-principal -u me -p {}",
        "mongosh -u me -p {} shop",
        "sqlcmd -U sa -P {} -Q 'select 1'",
        "ldapsearch -D cn=me -w {}",
        "unzip -P {} a.zip",
        "psql -c \"ALTER USER app WITH PASSWORD '{}'\"",
        "CREATE USER app IDENTIFIED WITH mysql_native_password BY '{}';",
        "aws configure set aws_secret_access_key {}",
        "npm config set //registry.example/:_authToken {}",
        "aws secretsmanager create-secret --name db --secret-string {}",
        "aws ssm put-parameter --name db --value {}",
        "gh secret set STRIPE_KEY --body {}",
        "gh secret set STRIPE_KEY -b'{}'",
        "kubectl create secret generic db --from-literal=url={}",
        "openssl enc -pass pass:{}",
        "keytool -list -storepass {}",
        "htpasswd -bc users ann {}",
        "http -a ann:{} example.com",
        "The admin user is made. Its password is {}. All 12 tests pass.",
        "The password for the admin user is `{}`.",
        "I set the password to {}, so log in now.",
        "The API key is now {}",
        "**Password:** {}",
        "| Password | {} |",
        "Log in as admin with the password {}.",
        "Its password is\n  {} and it works.",
    ],
)
def test_labelled_values(template):
    hidden = template.format("[redacted]")
    assert redact(template.format("hunter2x9")) == hidden
    assert redact(hidden) == hidden


def test_a_password_of_plain_letters_that_ends_its_sentence():
    assert redact("The password is swordfish. Tests pass.") == "The password is [redacted]. Tests pass."


@pytest.mark.parametrize("text", [f"{BEGIN}\n{BODY}", f"{BODY}\n{BODY}\n{END}"], ids=["start", "end"])
def test_part_of_a_key_block(text):
    assert redact(text) == "[redacted]"


@pytest.mark.parametrize(
    "text",
    [
        "1200 tokens",
        "max_tokens=4096",
        "commit " + "3f9a" * 10,
        "Password:",
        "Enter password: (y/n)",
        "Unexpected token: }",
        "12 passed, pass=12",
        "task-runner-configuration-2024",
        "https://example.com:8080/a@b",
        "ssh://git@example.com/shop",
        "the bearer of bad news",
        "sort --key=2",
        "PWD=/srv/shop",
        "docker run -p 8080:80 shop",
        "docker login registry.example && docker run -p 80 shop",
        "redis-cli -p 6379 ping",
        "mkdir -p src/login",
        "zip -r out.zip src",
        "The password is required.",
        "The password is hashed with bcrypt.",
        "The password is wrong, so the login fails.",
        "The token is valid for 30 minutes.",
        "The password is read from DB_PASSWORD.",
        "I added a password reset form.",
        "Set password to continue",
        "The password is 12 characters long.",
    ],
)
def test_ordinary_text_stays(text):
    assert redact(text) == text


@pytest.mark.parametrize("name", ["tk_messagebox", "tk_" + BODY[:28], "tk_" + BODY[:30], "gtk_" + BODY[:29]])
def test_a_name_that_only_starts_like_an_ntfy_token_stays(name):
    assert redact(name) == name


PIECES = [*" \n\"'=:@&?\\", "token", "--password", "Bearer ", "://", "hunter2x9", "curl -u ", *KEYS.values()]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_idempotent(text):
    assert redact(redact(text)) == redact(text)
