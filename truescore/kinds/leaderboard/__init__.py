"""Ranked judges: which ranks are real, and where tied judges differ."""
