"""A server on loopback, and pictures of its scenes."""

import io
import itertools
import json
import re
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path

import numpy as np
import PIL.Image

PROGRAM = Path(__file__).parents[2] / "build/paintwire"

_names = itertools.count()


class Server:
    def __init__(self, state, *options, port=0):
        self._log = tempfile.NamedTemporaryFile("w+")
        command = [PROGRAM, "serve", "--listen", f"127.0.0.1:{port}", "--backend", "cpu"]
        self._process = subprocess.Popen(
            [*command, "--state-dir", state, *options], stderr=self._log
        )
        self.port = int(wait_for(lambda: re.search(r"Listening on \S+:(\d+)\D", self.log()))[1])

    def log(self):
        return Path(self._log.name).read_text()

    def new_url(self):
        return f"ws://127.0.0.1:{self.port}/s/test-{next(_names)}"

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._process.kill()
        self._process.wait()


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return result


def _picture(*arguments):
    png = subprocess.check_output([PROGRAM, *map(str, arguments), "-o", "-"], timeout=120)
    return np.asarray(PIL.Image.open(io.BytesIO(png)).convert("RGBA")).astype(int)


def snapshot(url, scale=1, rect=None, options=()):
    """Rows of straight RGBA, as a viewer gets them."""
    region = ["--rect", ",".join(map(str, rect))] if rect else []
    return _picture("snapshot", url, "--wait", 60, "--scale", scale, *region, *options)


def get_json(url, route):
    without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with without_proxy.open(f"{url.replace('ws', 'http', 1)}/{route}") as response:
        return json.load(response)


def render(recording):
    return _picture("render", recording)
