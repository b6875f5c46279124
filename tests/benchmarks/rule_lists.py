"""Compare `presets.make_rule_list` with a pruned tree on the mixed tables: `python -m tests.benchmarks.rule_lists`.

It prints 3-fold accuracy, size (conditions or splits) and CPU seconds per fit. imodels' FIGS and wittgenstein's RIPPER,
which is for two classes only, are included if they are installed.
"""

import time
from importlib.util import find_spec

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

from boxlattice.presets import make_rule_list
from tests.benchmarks.accuracy_datasets import MIXED_DEVELOPMENT, MIXED_HELD_OUT, load_mixed
from tests.benchmarks.accuracy_models import PrunedTree


def run_rule_list(X, y, train, test):
    model = make_rule_list().fit(X.iloc[train], y[train])
    return model.predict(X.iloc[test]), sum(len(rule.conditions) for rule in model.rules())


def run_tree(X, y, train, test):
    X = pd.get_dummies(X).astype(float)
    model = PrunedTree().fit(X.iloc[train], y[train])
    return model.predict(X.iloc[test]), model.tree_.node_count // 2


def run_figs(X, y, train, test):
    from imodels import FIGSClassifier

    X = pd.get_dummies(X).astype(float)
    X = X.fillna(X.iloc[train].median()).to_numpy()
    model = FIGSClassifier().fit(X[train], y[train])
    return np.ravel(model.predict(X[test])).astype(int), model.complexity_


def run_ripper(X, y, train, test):
    from wittgenstein import RIPPER

    X = X.fillna(X.iloc[train].median(numeric_only=True)).fillna("?")
    X = X.astype(dict.fromkeys(X.select_dtypes(exclude=["number", "bool"]), object))
    model, minority = RIPPER(random_state=0), int(np.bincount(y[train]).argmin())
    model.fit(X.iloc[train], y[train], pos_class=minority)
    return np.where(model.predict(X.iloc[test]), minority, 1 - minority), model.ruleset_.count_conds()


def measure_models(name):
    X, y = load_mixed(name)
    models = {"rule list": run_rule_list, "pruned tree": run_tree}
    if find_spec("imodels"):
        models["FIGS"] = run_figs
    if find_spec("wittgenstein") and y.max() == 1:
        models["RIPPER"] = run_ripper
    for train, test in StratifiedKFold(3, shuffle=True, random_state=0).split(X, y):
        for model, run_model in models.items():
            start = time.process_time()
            predicted, size = run_model(X, y, train, test)
            seconds, accuracy = time.process_time() - start, 100 * np.mean(predicted == y[test])
            yield {"table": name, "model": model, "accuracy": accuracy, "size": size, "seconds": seconds}


if __name__ == "__main__":
    make_rule_list().fit([[0], [1]], [0, 1])  # Compile the kernel.
    for title, names in (("development", MIXED_DEVELOPMENT), ("held out", MIXED_HELD_OUT)):
        rows = pd.DataFrame([row for name in names for row in measure_models(name)])
        table = rows.pivot_table(index="table", columns="model")
        table.loc["mean"] = table.mean()
        print(title, table.round(2).to_string(), sep="\n", end="\n\n")
