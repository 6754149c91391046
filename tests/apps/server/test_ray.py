"""The examples that start Ray."""

import ipaddress
import os

import psutil
import pytest
from apps.adapters.mixed import CONFIG, EXPECTED, as_columns
from serving import Server, guarded_for_ray, until
from support import ROOT, run_python

from rewards import get_remote_reward

pytestmark = pytest.mark.slow

# Ray is never started here. In its place, Ray's own functions are asked what they would do.
IN_PLACE_OF_RAY = """
import os, runpy, sys
import ray
from ray._common.usage import usage_lib
from ray._private import ray_constants

def report(**options):
    usage_lib.get_cloud_from_metadata_requests = lambda: "would probe"
    provider = usage_lib.get_cluster_config_to_report(os.path.expanduser("~/ray_bootstrap_config.yaml")).cloud_provider
    for_children = ray_constants.env_bool(ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR, True)
    print(provider, usage_lib.usage_stats_enabled(), ray_constants.ENABLE_RAY_CLUSTER, for_children)
    sys.exit()

ray.init = report
sys.argv.pop(0)
sys.path.insert(0, os.path.dirname(sys.argv[0]))
runpy.run_path(sys.argv[0], run_name="__main__")
"""


@pytest.mark.parametrize(
    ("example", "address"),
    [("score_with_ray.py examples/rollouts.jsonl out", {}), ("serve_with_ray.py", {"RAY_ADDRESS": "local"})],
)
def test_an_example_guards_its_own_instance(example, address):
    pytest.importorskip("ray.serve")
    script, *arguments = example.split()
    bare = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
    printed = run_python("-c", IN_PLACE_OF_RAY, ROOT / "examples" / script, *arguments, env=bare | address, cwd=ROOT)
    assert printed == "local False False False\n"


def test_ray_serve_gives_the_same_values_from_two_replicas_on_loopback(tmp_path, monkeypatch):
    pytest.importorskip("ray.serve")
    monkeypatch.setenv("REWARDS_TOKEN", "s3cret")
    environment = guarded_for_ray(tmp_path) | {"REWARDS_CONFIG": str(CONFIG)}
    with Server("--replicas", 2, command=[ROOT / "examples" / "serve_with_ray.py"], env=environment) as server:
        until(lambda: "2 replicas serve" in server.log())
        for _ in range(4):
            assert get_remote_reward(server.url)(**as_columns()) == EXPECTED
        statuses = [server.ask(path, {"response": "7", "label": 7})[0] for path in ("/slime", "/slime?token=s3cret")]
        assert statuses == [401, 200]
        assert "s3cret" not in server.log()

        processes = server.descendants()
        assert sum("ServeReplica" in command for _, command in processes.values()) == 2
        own = {server.process.pid, *processes}
        sockets = [one for one in psutil.net_connections() if one.pid in own]
        hosts = {end.ip.removeprefix("::ffff:") for one in sockets for end in (one.laddr, one.raddr) if end}
        assert hosts
        assert [host for host in hosts if not ipaddress.ip_address(host).is_loopback] == []
