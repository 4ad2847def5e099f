"""Connections, recordings and threads."""

import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import paintwire
from support import PROGRAM, Server, render, snapshot, wait_for

RED, BLUE = [255, 0, 0, 255], [0, 0, 255, 255]


def paint(session, color):
    canvas = session.create_canvas(20, 20)
    canvas.fill_style = color
    canvas.fill_rect(0, 0, 20, 20)
    session.commit()
    return canvas


def test_a_recording_has_its_layers_and_background(tmp_path):
    with paintwire.record(tmp_path / "scene.pwr") as session:
        session.size, session.background = (60, 30), "blue"
        paint(session, "red").layer_position = 40, 0
        session.commit()
    picture = render(tmp_path / "scene.pwr")
    assert picture.shape == (30, 60, 4)
    assert [picture[10, 10].tolist(), picture[10, 50].tolist()] == [BLUE, RED]


def test_a_block_that_raises_leaves_no_recording(tmp_path):
    with pytest.raises(KeyError), paintwire.record(tmp_path / "scene.pwr") as session:
        paint(session, "red")
        raise KeyError
    assert session.state == "closed"
    assert list(tmp_path.iterdir()) == []


def test_a_canvas_of_a_wrong_size_does_not_fail_the_next_commit(url):
    with paintwire.connect(url) as session:
        with pytest.raises(paintwire.ArgumentError, match="-1 by 5"):
            session.create_canvas(-1, 5)
        paint(session, "red")


def test_a_replaced_producer_is_told(url):
    first = paintwire.connect(url)
    paint(first, "red")
    with paintwire.connect(url) as second:
        paint(second, "blue")
    with pytest.raises(paintwire.Error) as raised:
        first.next_event(timeout=60)
    assert raised.value.code is paintwire.Code.REPLACED
    assert first.state == "failed"


def test_other_threads_run_while_a_call_waits():
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        connecting = pool.submit(
            paintwire.connect, "ws://127.0.0.1:%d/s/a" % listener.getsockname()[1]
        )
        peer, _ = listener.accept()
        assert not connecting.done()
        peer.close()
        assert isinstance(connecting.exception(), paintwire.Error)


def test_threads_share_a_session_and_closing_ends_their_waits(url):
    def draw(row):
        for column in range(200):
            canvas.fill_rect(column, row, 1, 1)

    with ThreadPoolExecutor() as pool, paintwire.connect(url) as session:
        events = pool.submit(list, session.events())
        canvas = session.create_canvas(200, 4)
        list(pool.map(draw, range(4)))
        session.commit()
    assert events.result() == []
    assert (snapshot(url) == [0, 0, 0, 255]).all()
    with pytest.raises(paintwire.ArgumentError, match="closed"):
        canvas.clear()


DAEMONS = """
import atexit, sys, threading, time
atexit.register(lambda: (time.sleep(0.2), print(session.state)))
import paintwire
session = paintwire.connect(sys.argv[1], store=False)
canvas = session.create_canvas(20, 20)
def animate():
    while True:
        canvas.clear()
        session.commit()
for work in animate, lambda: list(session.events()):
    threading.Thread(target=work, daemon=True).start()
time.sleep(0.05)
"""


def test_a_program_ends_quietly_while_daemon_threads_use_its_session(url):
    ended = subprocess.run([sys.executable, "-c", DAEMONS, url], capture_output=True, timeout=60)
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, b"closed\n", b"")


def test_a_session_outlives_its_server_with_fresh_tokens(tmp_path):
    secret = ["--secret", "s" * 32]
    callers = []

    def get_token():
        callers.append(threading.current_thread())
        return subprocess.check_output(
            [PROGRAM, "token", "*", "--role", "draw", *secret], text=True
        )

    with Server(tmp_path / "first", *secret) as server:
        url = server.new_url()
        with pytest.raises(paintwire.Error) as raised:
            paintwire.connect(url)
        assert raised.value.code is paintwire.Code.UNAUTHENTICATED
        session = paintwire.connect(url, token=get_token)
        paint(session, "red")
    wait_for(lambda: session.state == "reconnecting")
    with Server(tmp_path / "second", *secret, port=server.port), session:
        session.commit()
        assert len(callers) >= 2
        assert snapshot(f"{url}#token={get_token().strip()}")[5, 5].tolist() == RED


def test_an_idle_program_keeps_its_connection(tmp_path):
    with Server(tmp_path, "--idle-time", "1s") as server:
        url = server.new_url()
        connections = []
        with paintwire.connect(url, token=lambda: connections.append(url) or "") as session:
            time.sleep(2.5)
            paint(session, "blue")
        assert len(connections) == 1
        assert snapshot(url)[5, 5].tolist() == BLUE
