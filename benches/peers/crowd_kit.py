"""One job for crowd-kit. It prints the seconds that the job took, without the imports."""

import sys
import time

import numpy as np
import pandas as pd

NAMES = ["task", "worker", "label"]


def main(job: str, path: str) -> None:
    if job == "read":
        began = time.perf_counter()
        table = pd.read_csv(path)
        for column in table:
            pd.factorize(table[column])
        print(time.perf_counter() - began)
        return

    from crowdkit.aggregation import GLAD, MACE, DawidSkene

    if job == "columns":
        data = pd.DataFrame(np.fromfile(path, "<u4").reshape(3, -1).T.astype(int), columns=NAMES)
        began = time.perf_counter()
        model = DawidSkene(n_iter=50, tol=-np.inf).fit(data)
        print(time.perf_counter() - began, len(model.loss_history_))
        model.labels_.rename_axis("item").to_csv("result.csv", header=["label"])
        return

    began = time.perf_counter()
    data = pd.read_csv(path, header=0, names=NAMES)
    items = None
    if job == "mace":
        # Its MACE mixes up workers unless their ids ascend in order of first appearance.
        (data["task"], items), (data["label"], labels) = map(pd.factorize, (data.task, data.label))
        data["worker"] = pd.factorize(data.worker)[0]
    if job != "files":
        began = time.perf_counter()
    model = {"glad": GLAD, "mace": MACE}.get(job, DawidSkene)().fit(data)
    fitted = time.perf_counter()
    result = model.probas_.add_prefix("p_").assign(label=model.labels_)
    if items is not None:
        result = pd.DataFrame({"label": labels[model.labels_]}, index=items[model.labels_.index])
    result.rename_axis("item").to_csv("result.csv")
    print((time.perf_counter() if job == "files" else fitted) - began)


if __name__ == "__main__":
    main(*sys.argv[1:])
