"""The rows of the benchmark. Each module lists its own as `ROWS`."""
