"""The app of `rewards serve` as several replicas on Ray Serve, here or on the cluster that RAY_ADDRESS names.

    python examples/serve_with_ray.py --replicas 2 --port 8000

It reads REWARDS_CONFIG and REWARDS_TOKEN. On a cluster, every node needs the package, and that file at the same path.
"""

import argparse
import contextlib
import os
import signal
import time

import ray
from local_ray import ray_instance
from ray import serve

from rewards.server import create_app


def keep_replica_on_loopback():
    """A replica is about to open a port of its own on every interface, and Ray has no setting for that."""
    if ray.util.get_node_ip_address() in ("127.0.0.1", "::1"):
        from ray.serve._private import replica

        add_port = replica.add_port_to_grpc_server
        replica.add_port_to_grpc_server = lambda server, address: add_port(server, address.replace("[::]", "localhost"))


def deployment(host, replicas):
    settings = {name: os.environ[name] for name in ("REWARDS_CONFIG", "REWARDS_TOKEN") if os.environ.get(name)}
    if "REWARDS_CONFIG" in settings:
        settings["REWARDS_CONFIG"] = os.path.abspath(os.path.expanduser(settings["REWARDS_CONFIG"]))

    @serve.deployment(
        num_replicas=replicas,
        max_ongoing_requests=1024,  # with Ray's default of 5, a few slow programs would hold up every other request
        ray_actor_options={"runtime_env": {"env_vars": settings}},
    )
    @serve.ingress(lambda: create_app(host=host))
    class Rewards:
        def __init__(self):
            keep_replica_on_loopback()

    return Rewards.bind()


def main():
    parser = argparse.ArgumentParser(description="Run the rewards service on Ray Serve.")
    parser.add_argument("--replicas", type=int, default=2)
    parser.add_argument("--host", default="127.0.0.1", help="any but loopback needs REWARDS_TOKEN")
    parser.add_argument("--port", type=int, default=8000)
    arguments = parser.parse_args()
    create_app(host=arguments.host)  # a fault of the configuration shows here, before anything starts
    application = deployment(arguments.host, arguments.replicas)

    with ray_instance(), contextlib.suppress(KeyboardInterrupt):
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        quiet = {"enable_access_log": False}  # a line of it could show a `?token=`
        serve.start(http_options={"host": arguments.host, "port": arguments.port}, logging_config=quiet)
        try:
            serve.run(application, name="rewards", logging_config=quiet)
            print(f"{arguments.replicas} replicas serve http://{arguments.host}:{arguments.port}", flush=True)
            while True:
                time.sleep(1)
        finally:
            serve.delete("rewards")


if __name__ == "__main__":
    main()
