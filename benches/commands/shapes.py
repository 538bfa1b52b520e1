"""The shapes that real projects have. Each writes about `n_labels` labels, and their truth."""

import random
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, count
from pathlib import Path

Row = Sequence[object]
LONG = ("item", "worker", "label")


class Crowd:
    """Workers who are right from half to nearly all of the time, and otherwise guess."""

    def __init__(self, n_classes: int = 4) -> None:
        self.n_classes = n_classes
        self.random = random.Random(1)

    def truth(self, item: int) -> int:
        return item * 7919 % self.n_classes

    def label(self, item: int, worker: int) -> str:
        is_sure = self.random.random() < 0.45 + worker * 37 % 50 / 100
        return f"c{self.truth(item) if is_sure else self.random.randrange(self.n_classes)}"

    def row(self, item: int, worker: int) -> Row:
        return f"i{item}", f"w{worker}", self.label(item, worker)

    def even(self, n_items: int, n_workers: int = 1000, per_item: int = 5) -> Iterator[Row]:
        for item in range(n_items):
            for worker in self.random.sample(range(n_workers), per_item):
                yield self.row(item, worker)


def plain(crowd: Crowd, n_labels: int) -> Iterable[Row]:
    """Five labels an item, from 1,000 workers."""
    return [LONG, *crowd.even(n_labels // 5)]


def shuffled(crowd: Crowd, n_labels: int) -> Iterable[Row]:
    rows = list(crowd.even(n_labels // 5))
    crowd.random.shuffle(rows)
    return [LONG, *rows]


def tested(crowd: Crowd, n_labels: int) -> Iterable[Row]:
    """Every worker labels the same ten items, and then ten others."""
    yield LONG
    for worker in range(n_labels // 20):
        first = 10 + worker // 5 * 10
        yield from (crowd.row(item, worker) for item in [*range(10), *range(first, first + 10)])


def tail(crowd: Crowd, n_labels: int) -> Iterable[Row]:
    """One label in five is a worker's only one. The others' workloads follow Zipf's law."""
    yield LONG
    weights, strangers = list(accumulate(1 / rank for rank in range(1, 1001))), count(1000)
    for item in range(n_labels // 5):
        regulars = set(crowd.random.choices(range(1000), cum_weights=weights, k=4))
        yield from (crowd.row(item, worker) for worker in [*sorted(regulars), next(strangers)])


def panel(crowd: Crowd, n_labels: int) -> Iterable[Row]:
    """Fifty judges label everything."""
    return [LONG, *crowd.even(n_labels // 50, n_workers=50, per_item=50)]


def judges(crowd: Crowd, n_labels: int) -> Iterable[Row]:
    """Every judge labels the same 5,000 items, so it is the judges who grow."""
    n_judges = n_labels // 5000
    return [LONG, *crowd.even(5000, n_workers=n_judges, per_item=n_judges)]


def stated(crowd: Crowd, n_labels: int) -> Iterable[Row]:
    """Each label has its worker's confidence."""
    yield *LONG, "confidence"
    for row in crowd.even(n_labels // 5):
        yield *row, round(crowd.random.uniform(0.3, 1), 2)


def classes(crowd: Crowd, n_labels: int) -> Iterable[Row]:
    """1,000 classes. The result has a column for each, so the labels are a tenth as many."""
    crowd.n_classes = 1000
    return plain(crowd, n_labels // 10)


def wide(crowd: Crowd, n_labels: int) -> Iterable[Row]:
    """A column for each of 100 workers, of whom ten label an item."""
    yield ["item", *(f"w{worker}" for worker in range(100))]
    for item in range(n_labels // 10):
        cells = [""] * 100
        for worker in crowd.random.sample(range(100), 10):
            cells[worker] = crowd.label(item, worker)
        yield [f"i{item}", *cells]


def counts(crowd: Crowd, n_labels: int, unit: int = 10**6) -> Iterable[Row]:
    """A cell for each label of the other shapes, which counts up to five million."""
    yield ["item", *(f"c{label}" for label in range(crowd.n_classes))]
    for item in range(n_labels // crowd.n_classes):
        shares = [crowd.random.random() for _ in range(crowd.n_classes)]
        shares[crowd.truth(item)] += 4 * crowd.random.random()
        yield [f"i{item}", *(int(unit * share) for share in shares)]


def small_counts(crowd: Crowd, n_labels: int) -> Iterable[Row]:
    """The same rows, with counts a thousandth as large."""
    return counts(crowd, n_labels, unit=1000)


def patterns(crowd: Crowd, n_labels: int, unit: int = 10**4) -> Iterable[Row]:
    """Each pattern of five raters' labels, with how many items had it."""
    seen = Counter(
        tuple(crowd.label(item, worker) for worker in range(5)) for item in range(n_labels // 50)
    )
    return [("ann", "bo", "cy", "di", "ed", "n"), *((*row, n * unit) for row, n in seen.items())]


def small_patterns(crowd: Crowd, n_labels: int) -> Iterable[Row]:
    return patterns(crowd, n_labels, unit=10)


def with_classes(n_classes: int) -> Callable[[Crowd, int], Iterable[Row]]:
    def shape(crowd: Crowd, n_labels: int) -> Iterable[Row]:
        crowd.n_classes = n_classes
        return plain(crowd, n_labels)

    return shape


def comparisons(crowd: Crowd, n_labels: int, n_things: int = 100) -> Iterable[Row]:
    """By 1,000 workers. The later a thing, the better it is."""
    yield "worker", "left", "right", "label"
    for _ in range(n_labels):
        left, right = crowd.random.sample(range(n_things), 2)
        winner = left if crowd.random.gauss(left - right, 0.4 * n_things) > 0 else right
        yield f"w{crowd.random.randrange(1000)}", f"t{left}", f"t{right}", f"t{winner}"


def league(crowd: Crowd, n_labels: int) -> Iterable[Row]:
    """Each thing is compared 40 times, so it is the things that grow."""
    return comparisons(crowd, n_labels, n_things=n_labels // 20)


def marks(crowd: Crowd, n_labels: int) -> Iterator[tuple[str, str, list[int]]]:
    """Five workers mark ten places on each item, and one time in five are a little off."""
    for item in range(n_labels // 50):
        for worker in crowd.random.sample(range(1000), 5):
            places = [10 * place + (crowd.random.random() < 0.2) for place in range(10)]
            yield f"i{item}", f"w{worker}", places


def spans(crowd: Crowd, n_labels: int) -> Iterable[Row]:
    yield "item", "worker", "start", "end", "label"
    for item, worker, places in marks(crowd, n_labels):
        yield from ((item, worker, at, at + 3, f"c{at // 10 % 3}") for at in places)


def boxes(crowd: Crowd, n_labels: int) -> Iterable[Row]:
    yield "item", "worker", "x0", "y0", "x1", "y1", "label"
    for item, worker, places in marks(crowd, n_labels):
        yield from ((item, worker, at, 0, at + 8, 8, f"c{at // 10 % 3}") for at in places)


def transcripts(crowd: Crowd, n_labels: int) -> Iterable[Row]:
    """A word for each label of the other shapes."""
    yield "item", "worker", "text"
    for item, worker, places in marks(crowd, n_labels):
        yield item, worker, " ".join(f"word{at}" for at in places)


def tags(crowd: Crowd, n_labels: int) -> Iterable[Row]:
    """An answer ticks one or two of ten classes."""
    yield LONG
    for item, worker, label in with_classes(10)(crowd, n_labels):
        if item != "item":
            yield item, worker, f"{label}|extra" if crowd.random.random() < 0.2 else label


def draws(crowd: Crowd, n_labels: int) -> Iterable[Row]:
    """A chain from Stan, with a value for each label of the other shapes; half is switched."""
    names = [
        f"pi.{worker + 1}.{c}.{label}" for label in (1, 2) for c in (1, 2) for worker in range(25)
    ]
    yield ["lp__", "tau.1", "tau.2", *names]
    for draw in range(n_labels // 100):
        right = [round(crowd.random.uniform(0.6, 0.9), 4) for _ in range(50)]
        wrong = [round(1 - share, 4) for share in right]
        first, second = (right, wrong) if draw % 2 else (wrong, right)
        yield [-100, 0.4, 0.6, *first[:25], *second[25:], *second[:25], *first[25:]]


SHAPES: dict[str, Callable[[Crowd, int], Iterable[Row]]] = {
    **{it.__name__: it for it in (plain, shuffled, tested, tail, panel, classes, wide, counts)},
    **{it.__name__: it for it in (small_counts, patterns, small_patterns, comparisons, tags)},
    **{it.__name__: it for it in (judges, stated, league, spans, boxes, transcripts, draws)},
    "10_classes": with_classes(10),
    "100_classes": with_classes(100),
}


def write(path: Path, rows: Iterable[Row]) -> None:
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))


def main(shape: str, n_labels: int, folder: Path) -> None:
    crowd = Crowd()
    rows = list(SHAPES[shape](crowd, n_labels))
    folder.mkdir(parents=True, exist_ok=True)
    if rows[0][0] == "item":
        items = sorted({str(row[0]) for row in rows[1:]})
        truth = [(item, f"c{crowd.truth(int(item[1:]))}") for item in items]
        write(folder / "truth.csv", [("item", "truth"), *truth])
        write(folder / "checked.csv", [("item", "truth"), *crowd.random.sample(truth, 100)])
        groups = [(item, f"s{int(item[1:]) % 7}") for item in items]
        write(folder / "items.csv", [("item", "system"), *groups])
    elif "left" in rows[0]:
        things = sorted({str(thing) for row in rows[1:] for thing in row[1:3]})
        write(folder / "truth.csv", [("item", "score"), *((it, it[1:]) for it in things)])
    write(folder / "batch.csv", rows[: {"wide": 11, "counts": 26}.get(shape, 101)])
    write(folder / "labels.csv", rows)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), Path(sys.argv[3]))
