"""Join the cluster that RAY_ADDRESS names, or start a Ray instance that stays on loopback."""

import contextlib
import os
import site
import tempfile
from pathlib import Path
from unittest import mock

import ray
from ray._private import ray_constants


@contextlib.contextmanager
def ray_instance():
    with contextlib.ExitStack() as stack:
        if (os.environ.get("RAY_ADDRESS") or "local") == "local":
            stack.enter_context(on_loopback())
        ray.init(include_dashboard=False)
        stack.callback(ray.shutdown)
        yield


@contextlib.contextmanager
def on_loopback():
    """Left alone, a new instance listens on every interface, and asks the clouds' metadata addresses where it is."""
    with tempfile.TemporaryDirectory() as home:
        # It asks even with usage statistics off, unless this file in its home folder gives the answer.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
        environment = {
            "HOME": home,
            "PYTHONUSERBASE": site.getuserbase(),
            "RAY_ADDRESS": "local",
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on Linux too, this keeps it to one machine
            "RAY_SERVE_ENABLE_HA_PROXY": "0",
        }
        # This process read that switch when it imported Ray.
        with mock.patch.dict(os.environ, environment), mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False):
            yield
