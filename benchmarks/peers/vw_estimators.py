"""For each line of [ratios, returns], vw-estimators' Cressie-Read estimate and its 95% interval."""

import json
import sys

from estimators.bandits import cressieread

for line in sys.stdin:
    ratios, returns = json.loads(line)
    estimator = cressieread.Estimator()
    interval = cressieread.Interval(rmin=min(returns), rmax=max(returns))
    for ratio, paid in zip(ratios, returns, strict=True):
        for taker in estimator, interval:
            taker.add_example(p_log=1.0, r=paid, p_pred=ratio)
    print(estimator.get(), *interval.get())
