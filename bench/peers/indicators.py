"""Time TA-Lib for bench/indicators.

Reads high, low and close from stdin as little-endian doubles, one column after
another. Prints the best nanoseconds per call, and each output's last value.
"""

import json
import sys
import timeit

import numpy as np
import talib

name, calls, batches = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
high, low, close = np.frombuffer(sys.stdin.buffer.read(), "<f8").reshape(3, -1).copy()
run = {
    "sma": lambda: [talib.SMA(close, 20)],
    "ema": lambda: [talib.EMA(close, 20)],
    "rsi": lambda: [talib.RSI(close, 14)],
    "macd": lambda: talib.MACD(close, 12, 26, 9),
    "atr": lambda: [talib.ATR(high, low, close, 14)],
    "bb": lambda: talib.BBANDS(close, 20, 2, 2),
}[name]
best = min(timeit.repeat(run, number=calls, repeat=batches)) / calls
json.dump({"nanoseconds": best * 1e9, "last": [line[-1] for line in run()]}, sys.stdout)
