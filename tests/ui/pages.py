"""Walks the pages of the web UI in a browser, during a job and from history."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from browser import Tab, open_tab
from programs import demo, finish, get, history, wait_until

SKIPPED = 77


def expect(tab: Tab, *texts: str) -> None:
    def shown() -> str:
        return tab.evaluate("document.querySelector('main')?.textContent") or ""

    wait_until(
        lambda: all(text in shown() for text in texts),
        lambda: f"{texts} are not all in: {shown()} {tab.errors}",
    )
    assert "hunter2" not in shown(), "a secret is shown"
    assert not tab.evaluate("document.querySelectorAll('main :is(img, script, td b)').length"), (
        "text became HTML"
    )


def click(tab: Tab, text: str) -> None:
    was_found = tab.evaluate(
        f"""[...document.querySelectorAll('a')].filter((link) => link.textContent.startsWith({text!r}))
            .slice(0, 1).map((link) => link.dispatchEvent(new MouseEvent('click'))).length"""
    )
    assert was_found, f"there is no link {text!r}"
    has_arrived = "location.hash.split('?')[0] === '#/' + document.querySelector('main').dataset.path"
    wait_until(lambda: tab.evaluate(has_arrived), lambda: f"the link {text!r} leads nowhere")


def walk(tab: Tab, tasks: int, pictures: Path | None, prefix: str) -> None:
    """Starts and ends at the list of jobs."""
    steps = [
        ("Jobs", "jobs", ["count the words", "<img src=x> is only text", "failed"]),
        ("join and save", "job", ["Graph", "reduceByKey [", "cached", "3 skipped", "thread 0", "Output"]),
        ("Stages", "stages", ["saveAsTextFile at demo.cpp", f"{tasks:,} / {tasks:,}", "Shuffle write"]),
        ("Jobs", "", ["count the words"]),
        ("join and save", "", ["Graph"]),
        ("Stage 4", "stage", ["Quantiles", "Median", "Started after", f"{tasks:,} / {tasks:,}"]),
        ("Partition", "", ["Partition ↓"]),
        ("Storage", "storage", ["word counts", "Memory Deserialized"]),
        ("word counts", "rdd", ["RDD 4: word counts", "reduceByKey at demo.cpp"]),
        ("Memory", "memory", ["1.0 GiB", "Memory over time", "shuffles"]),
        ("Executors", "executors", ["driver", "Threads"]),
        ("Accumulators", "accumulators", ["lines <b>read</b>", "60000"]),
        ("Errors", "errors", ["cannot use <script>the</script> here"]),
        ("stage ", "failed-stage", ["Why it failed", "(retry 1)"]),
        ("Advice", "advice", ["What to fix", "and the median task"]),
        ("Environment", "environment", ["my.password*********(redacted)--conf", "local[4,2]--master"]),
        ("Jobs", "", ["count the words"]),
    ]
    for link, name, texts in steps:
        click(tab, link)
        expect(tab, *texts)
        if pictures and name:
            tab.photograph(pictures / f"{prefix}-{name}.png")


def check(tab: Tab, options: argparse.Namespace, logs: Path) -> None:
    with demo(options.tindra, options.demo, logs, options.tasks) as (process, live):
        tab.call("Page.navigate", url=live)
        expect(tab, "wait for the test", "1 running")
        walk(tab, options.tasks, options.pictures, "live")
        finish(process)
        wait_until(
            lambda: tab.evaluate("!document.getElementById('offline').hidden"), lambda: "the end is not shown"
        )
        expect(tab, "count the words")

    (log,) = logs.iterdir()
    with log.open("rb") as whole:
        (logs / "cut.inprogress").write_bytes(b"".join(whole.readline() for _ in range(9)) + b'{"Event":')
    with history(options.tindra, logs) as past, demo(options.tindra, options.demo, logs, 3) as (process, _):
        tab.call("Page.navigate", url=past)
        expect(tab, "finished", "crashed", "running")
        if options.pictures:
            tab.photograph(options.pictures / "history-applications.png")

        tab.call("Page.navigate", url=f"{past}/#/{log.name}/jobs")
        expect(tab, "wait for the test")
        walk(tab, options.tasks, None, "history")

        tab.call("Page.navigate", url=f"{past}/#/cut/jobs")
        expect(tab, "Reading stopped at line 10: it is cut off.", "unfinished")
        if options.pictures:
            tab.photograph(options.pictures / "history-crashed.png")

        # A page follows a run without being reloaded.
        running = next(
            each["id"] for each in get(f"{past}/api/v1/applications") if each["state"] == "running"
        )
        tab.call("Page.navigate", url=f"{past}/#/{running}/jobs/3")
        expect(tab, "wait for the testrunning")
        finish(process)
        expect(tab, "wait for the testsucceeded")

    assert not tab.errors, tab.errors
    foreign = [url for url in tab.requests if not url.startswith((f"{live}/", f"{past}/"))]
    assert tab.requests and not foreign, f"the pages fetched {foreign}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tindra", type=Path)
    parser.add_argument("demo", type=Path)
    parser.add_argument("--tasks", type=int, default=3, help="the size of the demo's largest stage")
    parser.add_argument("--pictures", type=Path, help="a folder for a screenshot of each page")
    options = parser.parse_args()
    browser = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if browser is None:
        print("skipped: there is no chromium or google-chrome on PATH")
        return SKIPPED
    with tempfile.TemporaryDirectory() as logs, open_tab(browser) as tab:
        check(tab, options, Path(logs))
    return 0


if __name__ == "__main__":
    sys.exit(main())
