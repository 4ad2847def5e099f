"""The package's own server, from a script and from a notebook."""

import html
import os
import re
import socket
import subprocess
import sys
import urllib.error
import urllib.parse
import urllib.request

import pytest
from jupyter_client.manager import start_new_kernel

from support import snapshot, wait_for

SHOW = """
import paintwire
from matplotlib.figure import Figure
paintwire.show(Figure(figsize=(1, 1), facecolor="red"))
"""
RED = [255, 0, 0, 255]


def is_served(url):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", urllib.parse.urlsplit(url).port)) == 0


def test_a_script_opens_a_browser_on_a_private_server_that_dies_with_it(tmp_path):
    opened, temporary = tmp_path / "opened", tmp_path / "temporary"
    temporary.mkdir()
    settings = {"BROWSER": f"sh -c 'echo $0 >{opened}' %s", "TMPDIR": str(temporary)}
    script = subprocess.Popen([sys.executable, "-c", SHOW], env=os.environ | settings)
    try:
        url = wait_for(lambda: opened.exists() and opened.read_text().strip())
        assert snapshot(url)[50, 50].tolist() == RED
        with pytest.raises(urllib.error.HTTPError, match="401"):
            without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            without_proxy.open(url.partition("#")[0] + "/image.png")
    finally:
        script.kill()
        script.wait()
    wait_for(lambda: not is_served(url) and not list(temporary.iterdir()))


FORK = """
import os, paintwire, paintwire.display
paintwire.View().open()
paintwire.display.wait_for_viewers = lambda: print(name)
if child := os.fork():
    os.waitpid(child, 0)
name = "parent" if child else "child"
"""


def test_a_forked_child_does_not_stay_for_its_parents_views():
    settings = dict.fromkeys(["BROWSER", "DISPLAY", "WAYLAND_DISPLAY"], "")
    command = [sys.executable, "-c", FORK]
    assert subprocess.check_output(command, env=os.environ | settings, text=True) == "parent\n"


def test_a_notebook_shows_a_frame_that_outlasts_an_interrupt(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    kernel, client = start_new_kernel(kernel_name="python3")
    try:
        outputs = []
        reply = client.execute_interactive(SHOW, output_hook=outputs.append, timeout=120)
        assert reply["content"]["status"] == "ok"
        (shown,) = [each["content"]["data"] for each in outputs if "data" in each["content"]]
        url = html.unescape(re.fullmatch(r'<iframe src="(.*?)".*</iframe>', shown["text/html"])[1])
        kernel.interrupt_kernel()
        assert snapshot(url)[50, 50].tolist() == RED
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)
    wait_for(lambda: not is_served(url))
