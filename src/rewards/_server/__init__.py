"""The HTTP service.

routes   each route's body as a batch, and its reply
door     who may ask, and how much
lanes    the threads that grade, and their queues
app      puts those together
"""

import ipaddress

MAX_QUEUE = 1024
MAX_BODY_MB = 128.0


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False
