"""Whether reading a file ten times the size takes about ten times the time and memory.

Needs Linux, for its record of peak memory, and LibreOffice, which writes the office files.
"""

import json
import random
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks.measures import at_most, scratch
from eval.tables import table
from pkb.readers import read_file

USUAL = 500  # sections, rows of ten, slides or messages: about 100 pages
TARGET = 12
REPEATS = 3
WORDS = ("pond", "newt", "carp", "survey", "count", "spring", "water", "fell", "rose", "after")
ODF = "urn:oasis:names:tc:opendocument:xmlns"


def prose(seed: int) -> str:
    draw = random.Random(seed)
    return " ".join(f"The {' '.join(draw.choices(WORDS, k=14))} {seed}." for _ in range(6))


def repeated(part: str, whole: str = "{}", joint: str = "") -> Callable[[int], str]:
    """A writer of `whole` around so many copies of `part`, each with its number and own text."""

    def write(size: int) -> str:
        parts = (part.replace("@N", str(n)).replace("@TEXT", prose(n)) for n in range(size))
        return whole.replace("{}", joint.join(parts))

    return write


def rows(size: int) -> str:
    lines = (f"Pond {n},{n % 97},{n % 89}.5,{prose(n)[:40]}\n" for n in range(10 * size))
    return "Name,Newts,Depth,Notes\n" + "".join(lines)


def cues(size: int) -> str:
    times = (time.strftime("%H:%M:%S,000", time.gmtime(n)) for n in range(6 * size))
    return "".join(f"{n}\n{at} --> {at}\n{prose(n)[:80]}\n\n" for n, at in enumerate(times))


SECTION = (
    "<h2>Part @N</h2><p>@TEXT 10<sup>6</sup></p>"
    "<table><tr><th>Pond</th><th>Count</th></tr><tr><td>Mill</td><td>@N</td></tr></table>"
)
CELL = json.dumps({"cell_type": "markdown", "source": "## Part @N\n\n@TEXT"})
SOURCES: dict[str, Callable[[int], str]] = {
    "note.md": repeated("## Part @N\n\n@TEXT\n\n- one\n- *two*\n\n|A|B|\n|-|-|\n|x|@N|\n\n"),
    "long-heading.md": lambda size: f"# {'word ' * 28 * size}\n\n" + "A line.\n\n" * 20 * size,
    "one-line.txt": lambda size: repeated("@TEXT ")(4 * size),
    "plain.txt": repeated("Part @N\n-------\n\n@TEXT\n\nPond\tCount\nMill\t@N\n\n"),
    "export.html": repeated(SECTION, "<html><body>{}</body></html>"),
    "site.html": repeated(SECTION, "<html><body><nav>Home</nav><main>{}</main></body></html>"),
    "rows.csv": rows,
    "talk.srt": cues,
    "box.mbox": repeated("From a@b Fri Mar  1 10:00:00 2024\nFrom: a@b\nSubject: @N\n\n@TEXT\n\n"),
    "long.eml": repeated("@TEXT\n\n> @N\n\n", "From: a@b\nSubject: Ponds\n\n{}"),
    "cells.ipynb": repeated(CELL, '{"cells": [{}]}', ","),
    "paper.nxml": repeated(
        "<sec><title>Part @N</title><p>@TEXT</p></sec>",
        "<article><front/><body>{}</body></article>",
    ),
    "manual.rst": repeated("Part @N\n==========\n\n@TEXT *one* ``two``\n\n"),
    "paper.tex": repeated("\\section{Part @N}\n@TEXT \\emph{one} $x^2$\n\n"),
    "notes.org": repeated("* Part @N\n@TEXT /one/\n\n| A | B |\n|--+--|\n| x | @N |\n\n"),
    "deck.fodp": repeated(
        "<draw:page><draw:frame><draw:text-box><text:p>@TEXT</text:p></draw:text-box></draw:frame>"
        "</draw:page>",
        f'<?xml version="1.0"?><office:document xmlns:office="{ODF}:office:1.0" '
        f'xmlns:draw="{ODF}:drawing:1.0" xmlns:text="{ODF}:text:1.0" office:version="1.2" '
        'office:mimetype="application/vnd.oasis.opendocument.presentation">'
        "<office:body><office:presentation>{}</office:presentation></office:body></office:document>",
    ),
}
CONVERTED = {  # by LibreOffice: each source, how it is opened, and what it is saved as
    "export.html": ("--infilter=HTML (StarWriter)", "docx odt doc rtf epub"),
    "rows.csv": ("--calc", "xlsx ods xls"),
    "deck.fodp": ("--impress", "pptx odp"),
}


def write_files(folder: Path, size: int) -> None:
    folder.mkdir()
    for name, source in SOURCES.items():
        is_deck = name.endswith(".fodp")  # 50 slides is a usual deck
        (folder / name).write_text(source(max(size // 10, 1) if is_deck else size), "utf-8")
    for name, (opening, suffixes) in CONVERTED.items():
        for suffix in suffixes.split():
            command = ["soffice", "--headless", opening, "--convert-to", suffix, name]
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
    (folder / "deck.fodp").unlink()


def memory(field: str) -> int:
    """A figure of this process's, in kB."""
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def cost(path: Path, warm_up: Path) -> tuple[float, float]:
    """CPU seconds, and MB at the peak above what the loaded reader takes."""
    read_file(warm_up)
    before = memory("VmRSS")
    times, peak = [], 0
    for _ in range(REPEATS):
        started = time.process_time()
        read_file(path)
        times.append(time.process_time() - started)
        peak = peak or memory("VmHWM")
    return min(times), (peak - before) / 1000


def main() -> None:
    if not shutil.which("soffice"):
        sys.exit("Install LibreOffice first: it writes the office files.")
    lines = []
    with (
        scratch() as home,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        tiny, usual, large = (home / name for name in ("tiny", "usual", "large"))
        for folder, size in ((tiny, 2), (usual, USUAL), (large, 10 * USUAL)):
            write_files(folder, size)
        for name in sorted(path.name for path in usual.iterdir()):
            (seconds, peak), (more_seconds, higher_peak) = (
                pool.submit(cost, folder / name, tiny / name).result() for folder in (usual, large)
            )
            lines.append(
                [
                    name,
                    f"{(usual / name).stat().st_size / 1000:.0f} kB",
                    f"{seconds:.3f} s",
                    *at_most(more_seconds / seconds, TARGET, "{:.1f}×"),
                    f"{peak:.1f} MB",
                    *at_most(higher_peak / peak, TARGET, "{:.1f}×"),
                ]
            )
    print("## Growth\n\nEach file at a usual size, and then with ten times the content.\n")
    verdict = ["Ten times", "Target", "Verdict"]
    print(table(["File", "Size", "CPU", *verdict, "Memory", *verdict], lines))


if __name__ == "__main__":
    main()
