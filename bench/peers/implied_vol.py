"""Solves implied volatilities with scipy's vectorised Newton, for bench/pricing.

Reads rows of eight float64 from the file named by the argument. Prints the
seconds that one pass takes and the worst error, as JSON.
"""

import json
import sys
import time

import numpy as np
from scipy.optimize import newton
from scipy.special import ndtr

# Arrays of this size stay in the cache, which is faster than one long array.
BATCH = 10_000


def solve(sign, spot, strike, years, rate, dividend, price):
    present_spot = spot * np.exp(-dividend * years)
    present_strike = strike * np.exp(-rate * years)
    moneyness = np.log(present_spot / present_strike)
    root = np.sqrt(years)

    def d1(deviation):
        return moneyness / deviation + deviation / 2

    def miss(deviation):
        d = d1(deviation)
        return sign * (present_spot * ndtr(sign * d) - present_strike * ndtr(sign * (d - deviation))) - price

    def slope(deviation):
        return present_spot * np.exp(-d1(deviation) ** 2 / 2) / np.sqrt(2 * np.pi)

    # Newton cannot overshoot from the price's inflection point.
    start = np.maximum(np.sqrt(2 * np.abs(moneyness)), 1e-3)
    return newton(miss, start, slope, tol=1e-8) / root


columns = np.fromfile(sys.argv[1], dtype="<f8").reshape(-1, 8).T.copy()
inputs, vol = columns[:7], columns[7]
solve(*inputs[:, :BATCH])
began = time.perf_counter()
solved = [solve(*inputs[:, at : at + BATCH]) for at in range(0, len(vol), BATCH)]
seconds = time.perf_counter() - began
print(json.dumps({"seconds": seconds, "worst": float(np.abs(np.concatenate(solved) - vol).max())}))
