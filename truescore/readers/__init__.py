"""Readers: one module a format, each giving a long table, which `align` makes into Verdicts."""
