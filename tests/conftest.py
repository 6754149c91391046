import os

import pytest
from hypothesis import HealthCheck, settings

from rewards._core import errors

os.environ["REWARDS_NO_GUARD"] = "1"  # so that the last guard hides no bug from any test
settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def fresh_start(monkeypatch):
    """No warning has been given yet, and no configuration is in force."""
    monkeypatch.setattr(errors, "_warned", {})
    monkeypatch.delenv("REWARDS_CONFIG", raising=False)


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "trainer":
            item.add_marker("slow")


def pytest_sessionfinish(session):
    """CI installs everything, so a test that is skipped there is a test that silently stopped running."""
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and os.environ.get("REWARDS_NO_SKIPS"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
