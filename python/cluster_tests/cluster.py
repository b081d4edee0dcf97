"""Starts Ray nodes, and only where they can reach nothing else: see tools/isolate."""

import os
import secrets
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from unittest import mock

import ray

PYTHON_FOLDER = Path(__file__).resolve().parents[1]
ADDRESSES = {"head": "10.0.0.1", "second": "10.0.0.2"}
PORT = 6379

SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(),  # A process reads it only once.
    "RAY_DATA_DISABLE_PROGRESS_BARS": "1",
    # On a busy machine, a slow process must not be taken for a dead one.
    "RAY_health_check_failure_threshold": "100",
    "RAY_memory_monitor_refresh_ms": "0",
    "RAY_raylet_start_wait_time_s": "300",
    "RAY_agent_register_timeout_ms": "300000",
    "RAY_worker_register_timeout_seconds": "300",
}


def routed_links():
    """The network links, other than the loopback, that this process has a route through."""
    links = {row.split()[0] for row in Path("/proc/net/route").read_text().splitlines()[1:]}
    if (ipv6 := Path("/proc/net/ipv6_route")).exists():
        links |= {row.split()[-1] for row in ipv6.read_text().splitlines()}
    return links - {"lo"}


def require_isolation():
    if links := routed_links():
        raise RuntimeError(f"Ray could reach out through {sorted(links)}; use tools/test-ray")


def ip(command):
    subprocess.run(["ip", *command.split()], check=True)


@contextmanager
def second_host():
    """Joins this host to a new one by a cable. Gives the prefix that runs a command there."""
    ip("netns add second")
    try:
        ip("link add head type veth peer name second netns second")
        ip(f"address add {ADDRESSES['head']}/30 dev head")
        ip(f"-netns second address add {ADDRESSES['second']}/30 dev second")
        ip("link set head up")
        ip("-netns second link set second up")
        ip("-netns second link set lo up")
        yield ["nsenter", "--net=/run/netns/second"]
    finally:
        ip("link delete head")
        ip("netns delete second")


@contextmanager
def node(address, *options, prefix=()):
    """A Ray node with one CPU. Its daemons make one process group, and its workers end with it."""
    command = [*prefix, sys.executable, "-m", "ray.scripts.scripts", "start", *options]
    command += [f"--node-ip-address={address}", "--num-cpus=1", "--disable-usage-stats"]
    command += [f"--object-store-memory={2**30}"]
    starter = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
    try:
        assert starter.wait() == 0, "a Ray node did not start"
        yield
    finally:
        with suppress(ProcessLookupError):
            os.killpg(starter.pid, signal.SIGKILL)


@contextmanager
def running_ray(*, two_nodes=False, gpus=0):
    """Connects this process to a new cluster, as it does the Python programs that it starts."""
    require_isolation()
    head = ADDRESSES["head"] if two_nodes else "127.0.0.1"
    with ExitStack() as stack:
        # pytest's folders have names too long for Ray's sockets.
        folder = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        path = os.pathsep.join(filter(None, [str(PYTHON_FOLDER), os.environ.get("PYTHONPATH")]))
        settings = {"RAY_TMPDIR": folder, "RAY_ADDRESS": f"{head}:{PORT}", "PYTHONPATH": path}
        stack.enter_context(mock.patch.dict(os.environ, SETTINGS | settings))

        on_second = stack.enter_context(second_host()) if two_nodes else None
        head_options = ["--head", f"--port={PORT}", "--include-dashboard=false"]
        stack.enter_context(node(head, *head_options, f"--num-gpus={gpus}"))
        if on_second:
            options = [f"--address={head}:{PORT}", "--num-gpus=0"]
            stack.enter_context(node(ADDRESSES["second"], *options, prefix=on_second))
        stack.enter_context(ray.init())
        yield
