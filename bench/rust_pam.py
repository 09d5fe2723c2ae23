"""rust_pam.py FILE SIZE K: FasterPAM's cost and seconds on the doubles of an R `dist`.

The time excludes building the square matrix, and is the lowest over precisions and thread counts.
"""
import statistics
import sys
import time

import kmedoids
import numpy


def measure_fasterpam(square: numpy.ndarray, k: int, thread_count: int) -> tuple[float, float]:
    seconds, costs = [], []
    for seed in range(5):
        start = time.perf_counter()
        costs.append(kmedoids.fasterpam(square, k, random_state=seed, n_cpu=thread_count).loss)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), statistics.median(costs)


size, k = int(sys.argv[2]), int(sys.argv[3])
square = numpy.zeros((size, size))
square[numpy.triu_indices(size, 1)] = numpy.fromfile(sys.argv[1])
square += square.T
seconds, cost = min(
    measure_fasterpam(square.astype(precision), k, thread_count)
    for precision in ("float32", "float64")
    for thread_count in (1, 2)
)
print(cost, seconds)
