"""Measuring calls and commands."""

import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from tsg.errors import InputError


class Usage(NamedTuple):
    wall: float  # seconds
    cpu: float  # seconds
    megabytes: float  # at the peak


def cpu_seconds(call: Callable[[], object]) -> float:
    start = time.process_time()
    call()
    return time.process_time() - start


def run_command(module: str, *arguments: object, output: Path = Path(os.devnull)) -> Usage:
    """Run one of our commands as a user would, but with no parse cache. Needs GNU time.

    A child forked from this large process would report this process's memory as its own.
    """
    command = ["time", "-f", "%e %U %S %M", sys.executable, "-m", module, *map(str, arguments)]
    environment = {**os.environ, "TSGKIT_CACHE": "off"}
    with output.open("wb") as stream:
        done = subprocess.run(command, stdout=stream, stderr=subprocess.PIPE, env=environment)
    if done.returncode:
        raise InputError(f"{module} failed: {done.stderr.decode()[-300:]}")
    wall, user, system, kilobytes = map(float, done.stderr.split()[-4:])
    return Usage(wall, user + system, kilobytes / 1024)


def describe_machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    model = next((line.split(": ")[1] for line in lines if line.startswith("model name")), "")
    flags = next((line.split() for line in lines if line.startswith("flags")), [])
    vectors = next((name for name in ("avx512f", "avx2") if name in flags), platform.machine())
    packages = ("tsgkit", "numba", "numpy", "scipy", "liblinear-official", "nltk")
    versions = ", ".join(f"{name} {version(name)}" for name in packages)
    processor = f"{os.cpu_count()} cores of {model} ({vectors})"
    return f"{processor}; Python {platform.python_version()}, {versions}"
