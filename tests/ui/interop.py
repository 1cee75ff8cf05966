"""Checks that Spark's History Server reports the same as `tindra history`: interop.py TINDRA UI_DEMO

Needs Java, and pyspark in this Python.
"""

import importlib.util
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from programs import DIRECT, demo, finish, get, history, wait_until

FIELDS = {
    "jobs": """jobId name description status submissionTime completionTime numTasks numActiveTasks
        numCompletedTasks numSkippedTasks numFailedTasks numActiveStages numCompletedStages numSkippedStages
        numFailedStages""",
    "stages": """stageId attemptId name status failureReason submissionTime completionTime numTasks
        numActiveTasks numCompleteTasks numFailedTasks executorCpuTime inputBytes inputRecords outputBytes
        outputRecords shuffleReadBytes shuffleWriteBytes diskBytesSpilled rddIds""",
    "tasks": "taskId index attempt partitionId launchTime duration status",
    "executors": """id totalCores completedTasks failedTasks totalInputBytes totalShuffleRead
        totalShuffleWrite maxMemory""",
}


@contextmanager
def spark_history(logs: Path, output: Path) -> Iterator[str]:
    pyspark = importlib.util.find_spec("pyspark")
    assert pyspark and pyspark.origin, "pyspark is not installed"
    home = Path(pyspark.origin).parent
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [
        str(home / "bin/spark-class"),
        f"-Dspark.history.fs.logDirectory={logs}",
        f"-Dspark.history.ui.port={port}",
        "-XX:TieredStopAtLevel=1",
        "org.apache.spark.deploy.history.HistoryServer",
    ]
    environment = {**os.environ, "SPARK_HOME": str(home), "SPARK_LOCAL_IP": "127.0.0.1"}
    with (
        output.open("w") as sink,
        subprocess.Popen(command, env=environment, stdout=sink, stderr=sink) as server,
    ):
        try:
            wait_until(lambda: "Bound HistoryServer" in output.read_text(), output.read_text)
            url = f"http://127.0.0.1:{port}"
            wait_until(lambda: get(f"{url}/api/v1/applications"), output.read_text)
            yield url
        finally:
            server.terminate()


def report(application: str) -> dict[str, list[dict[str, Any]]]:
    found = {route: get(f"{application}/{route}") for route in ("jobs", "stages", "executors")}
    found["tasks"] = [
        {"duration": 0, **task}  # Spark leaves out one that is 0.
        for stage in found["stages"]
        for task in get(f"{application}/stages/{stage['stageId']}/{stage['attemptId']}/taskList?length=1000")
    ]
    return {
        kind: [{name: row.get(name) for name in FIELDS[kind].split()} for row in rows]
        for kind, rows in found.items()
    }


def main(tindra: Path, program: Path, scratch: Path) -> None:
    logs = scratch / "logs"
    with demo(tindra, program, logs, 20) as (process, _):
        finish(process)
    (log,) = logs.iterdir()
    with history(tindra, logs) as ours, spark_history(logs, scratch / "spark.txt") as theirs:
        expected, actual = (report(f"{url}/api/v1/applications/{log.name}") for url in (ours, theirs))
        with DIRECT.open(f"{theirs}/history/{log.name}/jobs/job/?id=1") as page:
            assert b"reduceByKey" in page.read(), "Spark does not draw the graph"
    for kind, rows in expected.items():
        assert rows and len(rows) == len(actual[kind]), (
            f"Tindra has {len(rows)} {kind}, and Spark {len(actual[kind])}"
        )
        for row, sparks in zip(rows, actual[kind], strict=True):
            assert row == sparks, f"{kind} differ:\n  Tindra: {row}\n  Spark:  {sparks}"
    counts = ", ".join(f"{len(expected[kind])} {kind}" for kind in ("jobs", "stages", "tasks"))
    shuffled = sum(stage["shuffleWriteBytes"] for stage in expected["stages"])
    print(f"Spark's History Server agrees: {counts} and {shuffled} shuffle bytes")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(sys.argv[2]), Path(folder))
