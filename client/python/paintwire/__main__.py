"""`python -m paintwire ARGUMENT…` runs the `paintwire` program that the package carries."""

import os
import sys

from ._library import PROGRAM


def main() -> None:
    os.execv(PROGRAM, ["paintwire", *sys.argv[1:]])


if __name__ == "__main__":
    main()
