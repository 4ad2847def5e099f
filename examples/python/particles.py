"""A live scene: 50,000 particles that swirl towards the pointer. Ctrl+C stops it."""

import sys
import time

import numpy as np

import paintwire

WIDTH, HEIGHT, COUNT = 800, 500, 50_000
FRAME_SECONDS = 1 / 30


def animate(session: paintwire.Session) -> None:
    session.background = "#0b1120"
    canvas = session.create_canvas(WIDTH, HEIGHT)
    dot = paintwire.Path.circle(0.5)
    random = np.random.default_rng()
    # Points are complex numbers, whose two parts the library reads in place.
    places = random.random(COUNT) * WIDTH + 1j * random.random(COUNT) * HEIGHT
    velocities = np.zeros(COUNT, complex)
    target = complex(WIDTH, HEIGHT) / 2
    while True:
        while event := session.next_event(timeout=0):
            if event.type == "pointermove":
                target = complex(event.x, event.y)
        pull = target - places
        velocities = 0.995 * velocities + (0.2 + 0.01j) * pull / (np.abs(pull) + 20)
        places += velocities
        canvas.clear()
        canvas.fill_instances(
            dot,
            places.real,
            places.imag,
            colors=paintwire.Scaled(np.abs(velocities), scale=0.5),
            palette=["royalblue", "deepskyblue", "gold", "white"],
        )
        session.commit()
        time.sleep(FRAME_SECONDS)


def main() -> None:
    """Draws into the session that the first argument names, or else opens a browser."""
    if len(sys.argv) > 1:
        session = paintwire.connect(sys.argv[1], store=False)
    else:
        view = paintwire.View(HEIGHT)
        session = view.connect()
        view.open()
    with session:
        animate(session)


if __name__ == "__main__":
    main()
