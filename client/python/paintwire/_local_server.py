"""The package's own server, which runs on loopback for as long as this program does."""

import json
import logging
import os
import secrets
import subprocess
import tempfile
import threading
import urllib.request
from collections.abc import Iterator
from typing import Any

from ._library import PROGRAM
from .errors import Code, Error

# Becomes the server, beside a watchdog that ends the process group once standard input closes. So
# the server ends even if this program is killed. $0 is the state folder.
_WITH_WATCHDOG = """
exec 3<&0
(read -r _ <&3; trap '' TERM; kill 0; sleep 1; rm -rf "$0"; kill -KILL 0) >/dev/null 2>&1 &
exec "$@" 3<&-
"""
# Of the server's settings in the environment, those that suit a private server too.
_INHERITED = ("BACKEND", "DEVICE", "THREADS", "MEMORY", "CACHE", "DISK")

_log = logging.getLogger("paintwire.server")


class LocalServer:
    """A server with a secret of its own, since other users of the machine can reach loopback."""

    def __init__(self) -> None:
        self._environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("PAINTWIRE_") or name.endswith(_INHERITED)
        }
        self._environment["PAINTWIRE_SECRET"] = secrets.token_hex(32)
        self.draw_token = self.make_token("*", "draw")
        state = tempfile.mkdtemp(prefix="paintwire-")
        options = ["--listen", "127.0.0.1:0", "--state-dir", state, "--log-format", "json"]
        self._process = subprocess.Popen(
            ["/bin/sh", "-c", _WITH_WATCHDOG, state, str(PROGRAM), "serve", *options],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=self._environment,
            # Interrupting a notebook's cell signals the kernel's whole process group.
            start_new_session=True,
        )
        entries = self._read_log()
        self.origin = _wait_for_address(entries)
        threading.Thread(target=_drain, args=[entries], name="paintwire-log", daemon=True).start()

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def make_token(self, session: str, role: str) -> str:
        command = [str(PROGRAM), "token", session, "--role", role, "--expires", "3650d"]
        result = subprocess.run(command, env=self._environment, capture_output=True, text=True)
        if result.returncode:
            raise Error(f"cannot run the server: {result.stderr.strip()}", Code.SYSTEM)
        return result.stdout.strip()

    def count_viewers(self) -> int:
        headers = {"Authorization": f"Bearer {self.draw_token}"}
        request = urllib.request.Request(f"{self.origin}/sessions.json", headers=headers)
        without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with without_proxy.open(request) as response:
            return sum(scene["viewers"] for scene in json.load(response)["sessions"])

    def _read_log(self) -> Iterator[dict[str, Any]]:
        assert self._process.stderr
        for line in self._process.stderr:
            try:
                entry = json.loads(line)
            except ValueError:
                # A GPU's driver writes here too.
                entry = {"message": line.decode(errors="replace").strip()}
            serious = entry.get("level") == "error"
            _log.log(logging.ERROR if serious else logging.DEBUG, "%s", entry["message"])
            yield entry


def _wait_for_address(entries: Iterator[dict[str, Any]]) -> str:
    message = "it ended without a word"
    for entry in entries:
        if entry.get("event") == "listening":
            return str(entry["url"]).rstrip("/")
        message = entry["message"]
    raise Error(f"the server did not start: {message}", Code.SYSTEM)


def _drain(entries: Iterator[object]) -> None:
    for _ in entries:
        pass
