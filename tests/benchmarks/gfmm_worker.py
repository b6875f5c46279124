"""Print the time of one GFMM fit for each path on standard input. Runs in hyperbox-brain's environment.

If the file has `theta` and `queries`, the time includes their prediction, which is written to `<path>.npy`.
"""

import sys
import time

import numpy as np
from hbbrain.numerical_data.incremental_learner.onln_gfmm import OnlineGFMM

for line in sys.stdin:
    path = line.strip()
    arrays = dict(np.load(path))
    model = OnlineGFMM(theta=float(arrays["theta"])) if "theta" in arrays else OnlineGFMM()
    start = time.process_time()
    model.fit(arrays["X"], arrays["y"])
    predictions = model.predict(arrays["queries"]) if "queries" in arrays else []
    seconds = time.process_time() - start
    np.save(f"{path}.npy", predictions)
    print(seconds, flush=True)
