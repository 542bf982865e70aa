"""Times Plainfit beside R and the stock Python libraries, and in the window. See docs/developing/performance.md."""

import argparse
import re
import sys
import tempfile
import time
from pathlib import Path

from core.plugins import modules_in
from tests.benchmarks import scaling, start_up
from tests.benchmarks.harness import r_seconds, rscript, seconds
from tests.benchmarks.scenes import Stage

PAGE = Path(__file__).parents[2] / "docs" / "developing" / "performance.md"
HEADINGS = {
    "workloads": ("Workload", "Plainfit", "Peers", "Times as fast", "Target"),
    "window": ("In the window", "Until painted", "Longest stall"),
    "start": ("First window", "Bare window with pandas", "Ratio", "At most"),
    "scaling": scaling.HEADINGS,
}


def listed(name):
    return [each for module in modules_in("tests.benchmarks") for each in getattr(module, name, ())]


def workload_line(workload, folder):
    path = folder / f"{workload.key}.csv"
    workload.table().to_csv(path, index=False)
    ours = seconds(workload.ours(path))
    peers = {name: seconds(prepare(path)) for name, prepare in workload.python_peers.items()}
    if rscript():
        peers |= {name: r_seconds(code, path) for name, code in workload.r_peers.items()}
    ratio = min(peers.values(), default=float("nan")) / ours
    target = f"{workload.at_least:g}×" + ("" if ratio >= workload.at_least else ", **not met**")
    return (
        workload.title,
        f"{ours:.3g} s",
        "; ".join(f"{n} {s:.3g} s" for n, s in peers.items()),
        f"{ratio:.1f}×",
        target,
    )


def scene_lines(scene, folder):
    stage = Stage(folder)
    scene.play(stage, folder)
    stage.close()
    return stage.lines


def markdown(headings, lines):
    return "".join(f"| {' | '.join(line)} |\n" for line in (headings, ["---"] * len(headings), *lines))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "keys", nargs="*", help="workloads and scenes to run, `start` or `scaling`; all if none is named"
    )
    parser.add_argument("--write", action="store_true", help="put the lines measured in docs/developing/performance.md")
    parser.add_argument("--only", default="", metavar="PATTERN", help="the lines of `scaling` to measure")
    parser.add_argument("--cpu", action="store_true", help="`scaling` counts processor time, for a busy machine")
    parser.add_argument("--patient", action="store_true", help="`scaling` tries even slow cases on a million rows")
    arguments = parser.parse_args()

    def wanted(key):
        return not arguments.keys or key in arguments.keys

    if arguments.write and not rscript() and any(wanted(each.key) for each in listed("WORKLOADS")):
        sys.exit("--write needs R: put Rscript on PATH, or its path in RSCRIPT.")
    clock = time.process_time if arguments.cpu else time.perf_counter
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        measured = {
            "start": start_up.lines(folder) if wanted("start") else [],
            "window": [line for each in listed("SCENES") if wanted(each.key) for line in scene_lines(each, folder)],
            "workloads": [workload_line(each, folder) for each in listed("WORKLOADS") if wanted(each.key)],
            "scaling": scaling.lines(arguments.only, clock, arguments.patient) if wanted("scaling") else [],
        }
    for key, lines in measured.items():
        if lines:
            print(markdown(HEADINGS[key], lines))
            if arguments.write and key != "scaling":
                write(key, lines)


def write(key, lines):
    """Into the page's table of that key, in place of the lines with the same titles."""
    page = PAGE.read_text("utf-8")
    table = re.search(rf"(?<=<!-- {key} -->\n).*?(?=<!-- end -->)", page, re.DOTALL)
    old = [line[2:-2].split(" | ") for line in table[0].splitlines()[2:]] if key != "start" else []
    merged = {line[0].partition(": the worst of")[0]: line for line in old}
    new = {line[0].partition(": the worst of")[0]: line for line in lines}
    merged |= {title: line for title, line in new.items() if key != "window" or title in merged}
    PAGE.write_text(page[: table.start()] + markdown(HEADINGS[key], merged.values()) + page[table.end() :], "utf-8")


if __name__ == "__main__":
    main()
