"""Starts the demo and `tindra history`, both on loopback."""

import json
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def get(url: str) -> Any:
    with DIRECT.open(url, timeout=120) as response:
        return json.load(response)


def wait_until(condition: Callable[[], object], describe: Callable[[], str]) -> None:
    deadline = time.monotonic() + 90
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(describe())
        time.sleep(0.1)


@contextmanager
def serving(command: Sequence[object]) -> Iterator[tuple["subprocess.Popen[str]", str]]:
    """Yields the process, and the address at the end of its first line of output."""
    pipe = subprocess.PIPE
    with subprocess.Popen([str(word) for word in command], stdin=pipe, stdout=pipe, text=True) as process:
        try:
            assert process.stdout is not None
            yield process, process.stdout.readline().split()[-1]
        finally:
            process.kill()


@contextmanager
def demo(
    tindra: Path, program: Path, logs: Path, tasks: int
) -> Iterator[tuple["subprocess.Popen[str]", str]]:
    """Yields while the demo's last job is running."""
    settings = [
        "spark.ui.port=0",
        "tindra.ui.host=127.0.0.1",
        "spark.log.level=WARN",
        "my.password=hunter2",
        "spark.eventLog.enabled=true",
        f"spark.eventLog.dir={logs}",
    ]
    flags = [word for setting in settings for word in ("--conf", setting)]
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(
            [
                tindra,
                "submit",
                "--master",
                "local[4,2]",
                "--executor-memory",
                "1g",
                *flags,
                program,
                tasks,
                folder,
            ]
        ) as started,
    ):
        yield started


def finish(process: "subprocess.Popen[str]") -> None:
    process.communicate(timeout=120)
    assert process.returncode == 0, f"{process.args!r} ended with {process.returncode}"


@contextmanager
def history(tindra: Path, logs: Path) -> Iterator[str]:
    with serving([tindra, "history", "--port", "0", logs]) as (process, url):
        yield url
        process.terminate()
        finish(process)
