"""Shows scenes with no set-up: on the package's own server, in a browser or in a notebook."""

import atexit
import html
import itertools
import os
import sys
import threading
import time
import webbrowser
from typing import Any

from ._local_server import LocalServer
from .session import Session, connect

_POLL_SECONDS = 0.25
# A page that is reloaded has no viewer for a moment.
_RELOAD_SECONDS = 2
# How long a browser gets to start, when nobody is at a terminal to press Ctrl+C.
_BROWSER_SECONDS = 15
# In a notebook, for the viewer's header, and for its toolbar to clear a scene that is centred.
_FRAME_MARGIN = 168

_server: LocalServer | None = None
_server_lock = threading.Lock()
_numbers = itertools.count(1)
# When a browser was last asked to open a view.
_opened_at: float | None = None


class View:
    """A scene on the package's own server. It lasts until the program ends."""

    def __init__(self, height: float = 400) -> None:
        """An empty view, to `connect` to and to `open`. `height` is for a notebook."""
        global _server
        with _server_lock:
            if _server is None or not _server.running:
                _server = LocalServer()
            self._server = _server
        self._height = height
        self._address = f"{self._server.origin}/s/figure-{next(_numbers)}"
        token = self._server.make_token(self._address.rpartition("/")[2], "view")
        self.url = f"{self._address}#token={token}"
        """The viewer's address, with a token that allows only viewing this scene."""

    def __repr__(self) -> str:
        return f"<paintwire.View {self._address}>"

    def connect(self) -> Session:
        """A session that draws this view's scene, in place of any earlier one."""
        return connect(self._address, token=self._server.draw_token)

    def open(self) -> None:
        """Shows the viewer under the notebook's cell, or else in a browser."""
        if shell := notebook_shell():
            size = f'width="100%" height="{round(self._height) + _FRAME_MARGIN}"'
            frame = f'<iframe src="{html.escape(self.url)}" {size} style="border:0"></iframe>'
            shell.display_pub.publish({"text/html": frame, "text/plain": repr(self)})
        else:
            _open_browser(self.url)

    def _ipython_display_(self) -> None:
        """Keeps a notebook from printing the result of `show`, which is on display already."""


def notebook_shell() -> Any:
    """IPython's shell, if this program is a Jupyter kernel."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell if hasattr(shell, "kernel") else None


def _open_browser(url: str) -> None:
    global _opened_at
    print(f"Paintwire: {url}", file=sys.stderr, flush=True)
    # Without a display, Python would choose a text browser, which takes over the terminal.
    if any(map(os.environ.get, ["BROWSER", "DISPLAY", "WAYLAND_DISPLAY"])):
        _opened_at = time.monotonic()
        # Some browsers return only when they are closed.
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    atexit.unregister(_wait_at_exit)
    atexit.register(_wait_at_exit)


def wait_for_viewers() -> None:
    """Returns once the viewers have come and gone, or on Ctrl+C."""
    atexit.unregister(_wait_at_exit)
    if _server is None:
        return
    if sys.stderr.isatty():
        print("Paintwire: close the page, or press Ctrl+C, to go on", file=sys.stderr)
        deadline = float("inf")
    else:
        deadline = 0 if _opened_at is None else _opened_at + _BROWSER_SECONDS
    try:
        while True:
            if _server.count_viewers():
                deadline = time.monotonic() + _RELOAD_SECONDS
            if time.monotonic() >= deadline:
                return
            time.sleep(_POLL_SECONDS)
    except (KeyboardInterrupt, OSError):
        return


def _wait_at_exit() -> None:
    """The viewer needs the server, so a script that has ended well stays for it."""
    at_prompt, failed = hasattr(sys, "ps1"), hasattr(sys, "last_value")
    if not at_prompt and not failed:
        wait_for_viewers()


# The views belong to the parent, which may itself be waiting for the child.
os.register_at_fork(after_in_child=lambda: atexit.unregister(_wait_at_exit))
