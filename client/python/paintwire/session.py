"""A connection to one session of a server, or a recording."""

import atexit
import ctypes
import dataclasses
import logging
import math
import os
import threading
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from types import TracebackType
from typing import Any, Literal, Self, cast, get_args

from . import _library
from ._colors import Color, pack_color
from ._library import PENDING, check, created, encode, last_error, lib
from ._state import Rect, from_rect
from .canvas import Canvas
from .errors import ArgumentError, Error
from .resources import FileName
from .scene import Axes, OutlineEntry, Page, to_axes, to_outline, to_pages

# Python handles Ctrl+C only between calls, so no wait in the library lasts longer than this.
_WAIT_SECONDS = 0.1

State = Literal["open", "reconnecting", "failed", "closed"]
# fmt: off
EventType = Literal[
    "pointermove", "pointerdown", "pointerup", "pointerleave", "click", "wheel", "keydown", "keyup",
    "auxclick", "text", "view", "viewend",
]
# fmt: on
Modifier = Literal["shift", "control", "alt", "meta"]

_EVENT_TYPES = dict(enumerate(get_args(EventType), start=1))

_sessions: "weakref.WeakSet[Session]" = weakref.WeakSet()
os.register_at_fork(after_in_child=_sessions.clear)


@dataclasses.dataclass(frozen=True)
class Event:
    """Something that a viewer did. What the DOM also has means the same here."""

    type: EventType
    viewer_id: int
    x: float  # in scene units
    y: float
    canvas: Canvas | None  # the region's layer, or the frontmost there
    canvas_x: float  # in its units
    canvas_y: float
    region_id: int  # from `Canvas.annotate`, or 0
    button: int
    buttons: int
    modifiers: frozenset[Modifier]
    pointer_id: int
    delta_x: float
    delta_y: float
    key: str
    code: str
    text: str
    view: Rect  # what the viewer's window shows, in scene units
    zoom_x: float  # CSS pixels a scene unit
    zoom_y: float
    pixel_ratio: float


class Session:
    """
    A scene and its canvases. `connect` and `record` make one. Any thread may use it.

    A `with` block closes it. If the block raises, it only disconnects, so that a program that has
    failed does not replace the stored scene.
    """

    def __init__(self, handle: int, options: _library.Options | None = None) -> None:
        self._handle: int | None = handle
        self._canvases: dict[int, Canvas] = {}
        self._background: Color = "transparent"
        self._size: tuple[float, float] | None = None
        self._axes: Axes | None = None
        self._pages: Sequence[Page] = ()
        self._outline: Sequence[OutlineEntry] = ()
        self._lock = threading.RLock()
        # The library lets threads wait for events and for commits while another draws.
        self._event_lock = threading.RLock()
        self._wait_lock = threading.RLock()
        self._finalizer = weakref.finalize(self, _disconnect, handle, os.getpid(), options)
        # At exit it would free the handle under the daemon threads, which still run.
        self._finalizer.atexit = False
        _sessions.add(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        try:
            if kind is None:
                self.close()
        finally:
            self.disconnect()

    def __reduce__(self) -> str:
        raise TypeError("a Session cannot be copied or pickled")

    def _live_handle(self) -> int:
        if self._handle is None:
            raise ArgumentError("the session is closed")
        return self._handle

    def _call(self, function: Any, *arguments: Any) -> None:
        with self._lock:
            if function(self._live_handle(), *arguments):
                raise self._take_error()

    def _take_error(self) -> Error:
        """An exception reports the failure, so the next commit need not."""
        lib.clear_error(self._handle)
        return last_error()

    @property
    def background(self) -> Color:
        """What lies behind the layers."""
        return self._background

    @background.setter
    def background(self, color: Color) -> None:
        self._call(lib.set_background, pack_color(color))
        self._background = color

    @property
    def size(self) -> tuple[float, float] | None:
        """The scene's width and height. With `None`, it is as large as its layers."""
        return self._size

    @size.setter
    def size(self, size: tuple[float, float] | None) -> None:
        width, height = size or (0, 0)
        self._call(lib.set_size, width, height)
        self._size = size

    @property
    def axes(self) -> Axes | None:
        """With these, the scene is a plot."""
        return self._axes

    @axes.setter
    def axes(self, axes: Axes | None) -> None:
        self._call(lib.set_axes, to_axes(axes))
        self._axes = axes

    @property
    def pages(self) -> Sequence[Page]:
        return self._pages

    @pages.setter
    def pages(self, pages: Sequence[Page]) -> None:
        self._call(lib.set_pages, to_pages(pages), len(pages))
        self._pages = tuple(pages)

    @property
    def outline(self) -> Sequence[OutlineEntry]:
        return self._outline

    @outline.setter
    def outline(self, entries: Sequence[OutlineEntry]) -> None:
        self._call(lib.set_outline, to_outline(entries), len(entries))
        self._outline = tuple(entries)

    def clear(self) -> None:
        """Removes all canvases, and resets the size, background, axes, pages and outline."""
        with self._lock:
            for canvas in list(self._canvases.values()):
                canvas.remove()
            self.size, self.background, self.axes = None, "transparent", None
            self.pages = self.outline = ()

    @property
    def state(self) -> State:
        with self._lock:
            if self._handle is None:
                return "closed"
            return cast(State, get_args(State)[lib.get_state(self._handle)])

    def create_canvas(self, width: float, height: float, *, offscreen: bool = False) -> Canvas:
        """Adds a layer in front of the others. An offscreen canvas shows only where it is drawn."""
        create = lib.canvas_create_offscreen if offscreen else lib.canvas_create
        with self._lock:
            handle = create(self._live_handle(), width, height)
            if handle is None:
                raise self._take_error()
            canvas = self._canvases[handle] = Canvas(self, handle, (width, height))
        return canvas

    def _remove_canvas(self, canvas: Canvas) -> None:
        with self._lock:
            if canvas._handle is not None:
                del self._canvases[canvas._handle]
                lib.canvas_destroy(canvas._handle)
                canvas._handle = None

    def commit(self, *, wait: bool = True) -> None:
        """
        Shows all layers as they are now, and waits until the server has accepted them.

        Without the wait, only the newest scene is sent if they come faster than it takes them.
        """
        self._call(lib.commit_async, 0)
        if wait:
            self.wait()

    def wait(self, timeout: float | None = None) -> bool:
        """Waits until the server has accepted the last commit, or returns false after `timeout`."""
        for seconds in _short_waits(timeout):
            with self._lock:
                handle = self._live_handle()
            with self._wait_lock:
                status = lib.wait(handle, seconds) if self._handle else PENDING
            if status != PENDING:
                check(status)
                return True
        return False

    def next_event(self, timeout: float | None = None) -> Event | None:
        """Waits for a viewer's next event. Returns `None` after `timeout`, or once closed."""
        event = ctypes.POINTER(_library.Event)()
        for seconds in _short_waits(timeout):
            if self._handle is None:
                break
            with self._event_lock:
                handle = self._handle
                status = lib.next_event(handle, seconds, event) if handle else PENDING
                if status == PENDING:
                    continue
                check(status)
                if event.contents.type in _EVENT_TYPES:
                    return self._copy_event(event.contents)
        return None

    def events(self) -> Iterator[Event]:
        """Yields viewers' events until the session is closed."""
        while event := self.next_event():
            yield event

    def fileno(self) -> int:
        """For `select` and asyncio: readable while an event waits, or once the session fails."""
        with self._lock:
            return int(lib.event_fd(self._live_handle()))

    def _copy_event(self, event: _library.Event) -> Event:
        members = {field.name: getattr(event, field.name) for field in dataclasses.fields(Event)}
        members["type"] = _EVENT_TYPES[event.type]
        members["canvas"] = self._canvases.get(event.canvas)
        members["view"] = from_rect(event.view)
        members["modifiers"] = frozenset(
            name for bit, name in enumerate(get_args(Modifier)) if event.modifiers >> bit & 1
        )
        for name in ("key", "code", "text"):
            members[name] = members[name].decode(errors="replace")
        return Event(**members)

    def close(self) -> None:
        """Waits until the last commit is stored, and ends the session. It does not commit."""
        if self.state == "reconnecting":
            # Unlike the library's own wait, this one can be interrupted.
            self.wait()
        self._end(lambda handle: check(lib.close(handle)))

    def disconnect(self) -> None:
        """Ends the session at once. Its last commit stays as unfinished, but a recording goes."""
        self._end(lib.disconnect)

    def _end(self, free: Callable[[int], None]) -> None:
        with self._lock:
            handle, self._handle = self._handle, None
            if handle is None:
                return
            for canvas in self._canvases.values():
                canvas._handle = None
            self._canvases.clear()
        # `kept` holds the token's callback until the library has stopped calling it.
        kept = self._finalizer.detach()
        with self._event_lock, self._wait_lock:
            if kept:
                free(handle)


def connect(
    url: str,
    *,
    token: str | Callable[[], str] | None = None,
    store: bool = True,
    reconnect_timeout: float = 60,
) -> Session:
    """
    Connects to `ws://HOST:PORT/s/NAME` or `wss://…` as the session's producer.

    `token` stands in for the address's `#token=` and for `$PAINTWIRE_TOKEN`. A function is called
    before each connection, on another thread. If the connection breaks, the session connects again
    and replays its scene, and it fails after `reconnect_timeout` seconds without a connection.
    """
    if not reconnect_timeout > 0:
        raise ArgumentError(f"reconnect_timeout is {reconnect_timeout}, but must be positive")
    options = _library.Options(reconnect_seconds=reconnect_timeout, never_store=not store)
    if callable(token):
        options.get_token = _token_callback(token)
    elif token is not None:
        options.token = encode(token)
    return Session(created(lib.connect(encode(url), options)), options)


def record(file: FileName) -> Session:
    """A session that writes its commits to a `.pwr` file, which gets its name on closing."""
    return Session(created(lib.record(os.fsencode(file))))


def _token_callback(get_token: Callable[[], str]) -> Any:
    def write_token(user: None, buffer: int, size: int) -> bool:
        try:
            token = encode(get_token().strip())
        except Exception:
            logging.getLogger("paintwire").exception("The token's callback failed")
            return False
        if len(token) < size:
            ctypes.memmove(buffer, token + b"\0", len(token) + 1)
        return len(token) < size

    return _library.TokenCallback(write_token)


def _disconnect(handle: int, owner: int, options: _library.Options | None) -> None:
    """Ends a forgotten session. `options` holds the token's callback until then."""
    # A forked child has the handle, but not the connection's thread.
    if os.getpid() == owner:
        lib.disconnect(handle)


@atexit.register
def _disconnect_all() -> None:
    for session in list(_sessions):
        # This is never released, so a daemon thread stops at its next call, without a traceback.
        session._lock.acquire()
        session.disconnect()


def _short_waits(timeout: float | None) -> Iterator[float]:
    """Lengths of time that add up to `timeout`. There is at least one."""
    deadline = math.inf if timeout is None else time.monotonic() + timeout
    while (left := deadline - time.monotonic()) > _WAIT_SECONDS:
        yield _WAIT_SECONDS
    yield max(left, 0)
