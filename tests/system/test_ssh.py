import pytest

from herd_hooks.rules.settings import HostSettings
from herd_hooks.system.remote.ssh import RefusedError, explain_exit, link_argv

HOST = HostSettings(ssh="me@build")
COMPLAINTS = {
    "no key": ("me@build: Permission denied (publickey).", True),
    "too many keys": ("Received disconnect from ::1: Too many authentication failures\nDisconnected from ::1", True),
    "a jump host": ("me@jump: Permission denied (publickey).\nConnection closed by UNKNOWN port 65535", True),
    "a firewall": ("ssh: connect to host build port 22: Permission denied", False),
}


@pytest.mark.parametrize(("complaints", "is_refusal"), COMPLAINTS.values(), ids=COMPLAINTS)
def test_a_refused_login_is_told_from_an_outage(complaints, is_refusal):
    assert isinstance(explain_exit(HOST, 255, complaints), RefusedError) == is_refusal


def test_the_users_config_cannot_silence_ssh():
    assert "LogLevel=ERROR" in link_argv(HOST)
