"""
Makes the wheel, which carries libpaintwire and the server. It needs nothing from a package index.

pip calls `build_wheel`, which compiles both for this machine and its libraries. `./dev package`
runs this file on the tarball instead, and so gets a wheel that carries those libraries too.
"""

import base64
import hashlib
import re
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = ROOT / "client/python/paintwire"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
VERSION = re.findall(r"project\(paintwire VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0]
# ctypes ties the wheel to no version of Python. OpenSSL is the machine's, so it is no manylinux.
TAG = "py3-none-" + sysconfig.get_platform().replace("-", "_")

PROGRAM = "bin/paintwire"
LIBRARY = "lib/libpaintwire.so"


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    build = ROOT / "build-wheel"
    try:
        if not (ROOT / "node_modules").exists():
            run("npm", "ci", "--ignore-scripts", "--loglevel=error")
        run("npm", "run", "--workspace", "web-client", "build")
        run("cmake", "-B", build, "-G", "Ninja")
        run("cmake", "--build", build, "--target", "paintwire", "libpaintwire")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"{error}\nOn Debian 12, `./dev package --tools` installs what the build needs.")
    native = {PROGRAM: build / "paintwire", LIBRARY: build / "libpaintwire.so"}
    return write_wheel(Path(wheel_directory), native)


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = f"paintwire-{VERSION}"
    archive = Path(sdist_directory).resolve() / f"{name}.tar.gz"
    information = f"--add-virtual-file={name}/PKG-INFO:{metadata()}"
    run("git", "archive", f"--prefix={name}/", information, "-o", archive, "HEAD")
    return archive.name


def build_wheel_from_tarball(tarball: Path) -> str:
    with tempfile.TemporaryDirectory() as folder, tarfile.open(tarball) as archive:
        archive.extractall(folder)
        (top,) = Path(folder).iterdir()
        bundled = sorted(top.glob("lib/paintwire/*"))
        bundled = rename_libraries(bundled, users=[top / PROGRAM, (top / LIBRARY).resolve()])
        files = {
            str(file.relative_to(top)): file for file in [top / PROGRAM, top / LIBRARY, *bundled]
        }
        licences = {f"licences/{file.name}": file for file in top.glob("share/doc/*/bundled/*")}
        return write_wheel(tarball.parent, files | licences)


def rename_libraries(libraries: list[Path], users: list[Path]) -> list[Path]:
    """A process loads each name once, and Python's other packages bring their own GLib and such."""
    # libwebsockets opens its plugin by name, and nothing links it.
    linked = [library for library in libraries if "evlib" not in library.name]
    names = {library.name: library.name.replace(".so", "-paintwire.so") for library in linked}
    replacements = [word for pair in names.items() for word in ("--replace-needed", *pair)]
    for file in users + libraries:
        run("patchelf", *replacements, file)
    for library in linked:
        run("patchelf", "--set-soname", names[library.name], library)
    return [file.rename(file.with_name(names.get(file.name, file.name))) for file in libraries]


def write_wheel(folder: Path, native: dict[str, Path]) -> str:
    sources = [*sorted(PACKAGE.rglob("*.py")), PACKAGE / "py.typed"]
    files = {str(file.relative_to(PACKAGE.parent)): file.read_bytes() for file in sources}
    files |= {f"paintwire/native/{name}": file.read_bytes() for name, file in native.items()}
    info = f"paintwire-{VERSION}.dist-info"
    texts = {
        "METADATA": metadata(),
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: paintwire\nRoot-Is-Purelib: false\nTag: {TAG}\n",
        "entry_points.txt": entry_points(),
        "LICENSE": (ROOT / "LICENSE").read_text(),
    }
    files |= {f"{info}/{name}": text.encode() for name, text in texts.items()}
    record = [f"{name},sha256={digest(data)},{len(data)}\n" for name, data in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()

    wheel = folder / f"paintwire-{VERSION}-{TAG}.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if name.endswith(PROGRAM) else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return wheel.name


def metadata() -> str:
    lines = [
        "Metadata-Version: 2.1",
        f"Name: {PROJECT['name']}",
        f"Version: {VERSION}",
        f"Summary: {PROJECT['description']}",
        f"License: {PROJECT['license']['text']}",
        f"Requires-Python: {PROJECT['requires-python']}",
        *(f"Requires-Dist: {each}" for each in PROJECT["dependencies"]),
    ]
    for extra, requirements in PROJECT["optional-dependencies"].items():
        lines.append(f"Provides-Extra: {extra}")
        lines += [f'Requires-Dist: {each}; extra == "{extra}"' for each in requirements]
    lines += ["Description-Content-Type: text/markdown", "", (ROOT / PROJECT["readme"]).read_text()]
    return "\n".join(lines)


def entry_points() -> str:
    groups = {"console_scripts": PROJECT["scripts"], **PROJECT["entry-points"]}
    return "".join(
        f"[{group}]\n" + "".join(f"{name} = {target}\n" for name, target in entries.items())
        for group, entries in groups.items()
    )


def digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


def run(*command: str | Path) -> None:
    subprocess.run(command, cwd=ROOT, check=True)


if __name__ == "__main__":
    print(build_wheel_from_tarball(Path(sys.argv[1])))
