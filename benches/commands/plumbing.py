#!/usr/bin/env python3
"""Times the routines that we write by hand against their plain forms.

    benches/commands/plumbing.py

It builds a copy of the source twice: as it is, and with the plain forms of plumbing.patch.
"""

import os
import random
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
N_TURNS = 9


def copy_source(target: Path) -> None:
    for name in subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, target / name)


def build(source: Path, binary: Path) -> Path:
    subprocess.run(["cargo", "build", "-q", "--release"], cwd=source, check=True)
    shutil.copy(
        source / os.environ.get("CARGO_TARGET_DIR", "target") / "release/crowdlabel", binary
    )
    return binary


def comparisons(n_things: int, n_rows: int) -> str:
    rng = random.Random(1)
    pairs = (rng.sample(range(n_things), 2) for _ in range(n_rows))
    rows = (f"t{left},t{right},{rng.choice(['left', 'right'])}\n" for left, right in pairs)
    return "left,right,winner\n" + "".join(rows)


def shuffled_labels(n_items: int) -> str:
    rng = random.Random(1)
    rows = [
        f"i{item},w{worker},{rng.choice(['cat', 'dog'])}\n"
        for item in range(n_items)
        for worker in rng.sample(range(1000), 5)
    ]
    rng.shuffle(rows)
    return "item,worker,label\n" + "".join(rows)


def seconds(binary: Path, command: str, table: Path) -> float:
    began = time.perf_counter()
    subprocess.run(
        [binary, *command.split(), table, "-o", os.devnull], capture_output=True, check=True
    )
    return time.perf_counter() - began


def main() -> None:
    cases = [
        ("Cholesky", "rank", comparisons(1000, 30_000)),
        ("splitting rows", "rank", comparisons(100, 1_000_000)),
        ("sorting votes", "aggregate --model majority", shuffled_labels(2_000_000)),
    ]
    with tempfile.TemporaryDirectory() as directory:
        scratch = Path(directory)
        source, table = scratch / "source", scratch / "table.csv"
        copy_source(source)
        ours = build(source, scratch / "ours")
        subprocess.run(
            ["git", "apply", ROOT / "benches/commands/plumbing.patch"], cwd=source, check=True
        )
        plain = build(source, scratch / "plain")

        print("| Routine | Ours | Plain | Ratio |\n|---|--:|--:|--:|")
        for name, command, text in cases:
            table.write_text(text)
            turns = [
                [seconds(binary, command, table) for binary in (ours, plain)]
                for _ in range(N_TURNS)
            ]
            by_hand, by_plain = map(min, zip(*turns, strict=True))
            print(
                f"| {name} | {by_hand:.3f} s | {by_plain:.3f} s | {by_plain / by_hand:.2f}× |",
                flush=True,
            )


if __name__ == "__main__":
    main()
