"""The HTTP service.

app          the ASGI app, which queues a request, grades it on a thread and sends the reply
admission    checks a request's token, host, content type and size
routes       the request and reply format of each route
connections  time limits for clients that stop sending or reading
command      the options of `rewards serve`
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
