"""What is refused before anything listens or connects."""

import sys

import pytest

from rewards import ConfigError, get_remote_reward
from rewards.server import create_app


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "node7", "127.0.0.1.example"])
def test_any_address_but_loopback_needs_a_token(host, monkeypatch):
    monkeypatch.setenv("REWARDS_TOKEN", " ")
    with pytest.raises(ConfigError, match="Set REWARDS_TOKEN"):
        create_app(host=host)
    monkeypatch.setenv("REWARDS_TOKEN", "secret")
    assert callable(create_app(host=host))


def test_a_missing_extra_names_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    with pytest.raises(ImportError, match=r"grpo-rewards\[serve\]"):
        create_app()


@pytest.mark.parametrize("url", ["127.0.0.1:8000", "file:///etc", "http://", "http://127.0.0.1?token=secret"])
def test_the_client_checks_its_url_and_repeats_no_token(url):
    with pytest.raises(ValueError, match="`url` must") as error:
        get_remote_reward(url)
    assert "secret" not in str(error.value)
