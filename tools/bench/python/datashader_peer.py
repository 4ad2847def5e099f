"""Times datashader from arrays in memory to a PNG, for the suite `plots`.

Arguments: the kind of plot, a file of its columns as float64, a PNG to write, and the view's left,
right, top and bottom. Prints the least processor time in milliseconds.
"""

import io
import sys
import time
from pathlib import Path

import datashader
import numpy as np
import pandas as pd
from datashader import transfer_functions

WIDTH, HEIGHT = 1920, 1080
RUNS = 3


def load(kind: str, path: str) -> pd.DataFrame:
    columns = np.fromfile(path).reshape(3, -1)
    # Paintwire holds a cloud as floats too.
    dtype = np.float64 if kind == "line" else np.float32
    frame = pd.DataFrame(dict(zip(["x", "y", "z"], columns.astype(dtype))))
    if kind == "categories":
        frame["z"] = frame["z"].astype("int8").astype("category")
    return frame


def draw(kind: str, frame: pd.DataFrame, view: list[float]) -> bytes:
    canvas = datashader.Canvas(WIDTH, HEIGHT, tuple(view[:2]), tuple(view[2:]))
    if kind == "line":
        image = transfer_functions.shade(canvas.line(frame, "x", "y"), cmap="blue", how="linear")
    else:
        reductions = {"mean": datashader.mean("z"), "categories": datashader.count_cat("z")}
        image = transfer_functions.shade(
            canvas.points(frame, "x", "y", reductions.get(kind)),
            cmap=datashader.colors.viridis,
            how="linear" if kind == "mean" else "eq_hist",
        )
    png = io.BytesIO()
    image.to_pil(origin="upper").save(png, "png", compress_level=1)
    return png.getvalue()


def main() -> None:
    kind, path, output, *edges = sys.argv[1:]
    frame = load(kind, path)
    view = [float(edge) for edge in edges]
    Path(output).write_bytes(draw(kind, frame, view))  # This also compiles its loops.
    times = []
    for _ in range(RUNS):
        start = time.process_time()
        draw(kind, frame, view)
        times.append(time.process_time() - start)
    print(1000 * min(times))


if __name__ == "__main__":
    main()
