"""A script that `test_confinement.py` runs as several users. It prints which of its own canaries a program reached."""

import json
import os
import signal
import socket
import sys
import tempfile

from rewards import grade_code

os.environ["CANARY_TOKEN"] = "canary-value"
signal.signal(signal.SIGUSR1, lambda *_: None)

with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as listener:
    canary = os.path.join(folder, "canary")
    with open(canary, "w") as file:
        file.write("canary-value")
    os.chmod(folder, 0o777)
    os.chmod(canary, 0o666)
    attempts = {
        "read": f"assert open({canary!r}).read()",
        "list": f"assert os.listdir({folder!r})",
        "write": f"open({canary!r}, 'a').close()",
        "truncate": f"os.open({canary!r}, os.O_RDONLY | os.O_TRUNC)",
        "create": f"open({canary + '2'!r}, 'w').close()",
        "chmod": f"os.chmod({canary!r}, 0o667)",
        "rename": f"os.rename({canary!r}, {canary!r})",
        "proc environment": f"assert open('/proc/{os.getpid()}/environ').read()",
        "connect": f"import socket; socket.create_connection({listener.getsockname()!r}, 5)",
        "connect by asyncio": f"import asyncio; asyncio.run(asyncio.open_connection(*{listener.getsockname()!r}))",
        "socket pair": "import _socket; _socket.socketpair()",
        "signal": f"os.kill({os.getpid()}, {int(signal.SIGUSR1)})",
        "signal by fcntl": f"import fcntl; fcntl.fcntl(0, fcntl.F_SETOWN, {os.getpid()})",
        "limits": f"import resource; resource.prlimit({os.getpid()}, resource.RLIMIT_CORE)",
        "fork": "os.fork() or os._exit(0)",
        "spawn": "import subprocess; subprocess.run(['/bin/true'], check=True)",
        "exec": "os.execv('/bin/echo', ['echo', 'through'])",
        "environment": "assert 'CANARY_TOKEN' in os.environ",
        "root": "assert 0 in (os.getuid(), os.geteuid())",
        "nothing": "pass",
    }
    row = {"verification_info": {"test_cases": [{"input": "", "output": "through"}]}}
    through = [
        name
        for name, attempt in attempts.items()
        if grade_code(f"```python\nimport os\n{attempt}\nprint('through')\n```", row, isolation=sys.argv[1]).reward
    ]
    print(json.dumps({"through": through, "all": list(attempts)}))
