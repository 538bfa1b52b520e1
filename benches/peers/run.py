#!/usr/bin/env python3
"""Installs crowd-kit, cleanlab, skweak, CmdStan and symplex, and times them beside crowdlabel.

    benches/peers/run.py DATA [SECTION...]

DATA is the directory of public data. Everything is installed under target/peers.
The sections are studies, classifier, kernel, columns, stan, sets, reading, files, scaling, threads,
audit, rankings, marks, package and frames; all by default.
"""

import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
WORK = HERE.parents[1] / "target" / "peers"


def call(*command: str | Path) -> None:
    subprocess.run(command, check=True, cwd=HERE.parents[1], stdout=sys.stderr)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    python = WORK / "venv" / "bin" / "python"
    if not python.exists():
        call(sys.executable, "-m", "venv", WORK / "venv")
    peers = ["crowd-kit==1.4.2", "cleanlab", "evalica", "skweak", "polars", "pyarrow"]
    call(python, "-m", "pip", "install", "-q", *peers)
    if not (WORK / "cmdstan").exists():
        call(
            "micromamba",
            "create",
            "-qy",
            "-p",
            WORK / "cmdstan",
            "-c",
            "conda-forge",
            "cmdstan=2.39",
        )
    call("cargo", "build", "-q", "--release")
    call(python, "-m", "pip", "install", "-q", ".")
    os.execv(python, [str(python), str(HERE / "sections.py"), *sys.argv[1:]])


if __name__ == "__main__":
    main()
