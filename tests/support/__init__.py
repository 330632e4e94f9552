"""Sources and simulations that the tests and the benchmarks share."""
