"""A temporary folder and the processes in it, none of which outlive this one.

Database servers refuse to run as root, so under root they run as nobody. All that they
read is therefore kept in the sandbox or the cache, never in the checkout.
"""

import atexit
import functools
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
LOOPBACK = "127.0.0.1"
SERVER_USER = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())

# Waits for the end of its input, which comes however this process ends, even by SIGKILL.
JANITOR = 'read -r _; for try in 1 2 3 4 5; do rm -rf "$0" 2>/dev/null && break; sleep 1; done'

_processes = []


@functools.cache
def root():
    path = Path(tempfile.mkdtemp(prefix="federate_fdw."))
    path.chmod(0o755)
    janitor = subprocess.Popen(
        ["sh", "-c", JANITOR, path], stdin=subprocess.PIPE, start_new_session=True
    )
    atexit.register(_clean_up, janitor)
    return path


def _clean_up(janitor):
    for process in reversed(_processes):
        process.stop()
    janitor.communicate()


def hand_over(path):
    """Make a file or folder the property of the user that servers run as."""
    os.chown(path, SERVER_USER.pw_uid, SERVER_USER.pw_gid)
    return path


def folder(prefix):
    """A new folder that servers can write to."""
    return hand_over(Path(tempfile.mkdtemp(prefix=f"{prefix}.", dir=root())))


def share(path):
    """A copy of a file, such as one in the checkout, that servers can read."""
    return hand_over(Path(shutil.copy(path, folder("shared"))))


def free_port():
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return probe.getsockname()[1]


def wait_until(condition, what="the condition", timeout=60):
    """Poll until condition() is true, and return its value."""
    deadline = time.monotonic() + timeout
    pause = 0.001
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout} s for {what}")
        time.sleep(pause)
        pause = min(pause * 2, 0.03)
    return value


def run(*command, **arguments):
    """Run a command to its end and return its output, which a failure shows too."""
    words = [str(word) for word in command]
    done = subprocess.run(
        words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **arguments
    )
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(words)} failed:\n{done.stdout}")
    return done.stdout


def outside_make():
    """The environment without what a calling make hands down to its children."""
    return {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}


def as_server(*command, stop_signal="KILL"):
    """The command line that runs a command as the servers' user, and ends it with us."""
    identity = [f"--reuid={SERVER_USER.pw_uid}", f"--regid={SERVER_USER.pw_gid}", "--clear-groups"]
    prefix = ["setpriv", f"--pdeathsig={stop_signal}", *(identity if os.geteuid() == 0 else [])]
    return [*prefix, *map(str, command)]


class Process:
    """A server. Start it from the main thread: it ends when the thread that started it does."""

    def __init__(self, command, log, stop_signal, env=None):
        self.log = log
        self._stop_signal = stop_signal
        with log.open("ab") as output:
            self._child = subprocess.Popen(
                as_server(*command, stop_signal=stop_signal.name.removeprefix("SIG")),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=log.parent,
                env={"PATH": os.environ["PATH"], "HOME": str(log.parent), **(env or {})},
                start_new_session=True,
            )
        self.pid = self._child.pid
        _processes.append(self)

    def wait_for(self, connect, refusal, timeout=180):
        """Return connect()'s result, once it no longer raises refusal."""

        def attempt():
            if self._child.poll() is not None:
                raise RuntimeError(f"a server ended:\n{self.log.read_text(errors='replace')}")
            try:
                return [connect()]
            except refusal:
                return None

        return wait_until(attempt, f"the server that logs to {self.log}", timeout)[0]

    def stop(self, how=None):
        self._child.send_signal(how or self._stop_signal)
        self._child.wait()
