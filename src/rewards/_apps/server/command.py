"""The options and the entry point of `rewards serve`."""

import argparse
import os

from rewards.server import serve

from . import MAX_BODY_MB, MAX_QUEUE


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--config", metavar="YAML", help="the weighted list (default: REWARDS_CONFIG, or else verifiable_reward)")
    add("--host", default="127.0.0.1", help="any but loopback needs REWARDS_TOKEN (default: %(default)s)")
    add("--port", type=int, default=8000, help="(default: %(default)s)")
    add("--max-queue", type=int, default=MAX_QUEUE, metavar="N", help="requests held at once (default: %(default)s)")
    add("--max-body-mb", type=float, default=MAX_BODY_MB, metavar="N", help="largest request (default: %(default)g)")


def run(arguments: argparse.Namespace) -> int:
    if arguments.config:  # trainers read this variable too, so the file is loaded exactly as it is there
        os.environ["REWARDS_CONFIG"] = arguments.config
    serve(arguments.host, arguments.port, max_queue=arguments.max_queue, max_body_mb=arguments.max_body_mb)
    return 0
