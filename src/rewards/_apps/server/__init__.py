"""The HTTP service.

app          the ASGI app, which takes a request from admission to its reply
command      the options of `rewards serve`
connections  time limits for clients that stop sending or reading
door         admission: checks a request's token, host, content type and size
lanes        the request queues, and the threads that grade
routes       the request and reply format of each route
"""

import ipaddress

MAX_QUEUE = 1024
MAX_BODY_MB = 128.0


def is_loopback(host: str | None) -> bool:
    """Whether `host` is `localhost` or a loopback IP address. Names are not resolved."""
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False
