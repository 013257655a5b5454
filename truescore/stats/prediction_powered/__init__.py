"""Prediction-powered inference: a mean of costly labels, sharpened by a cheap score of everything.

From Angelopoulos and others, arXiv 2301.09633, with the tuned slope of arXiv 2311.01453.
"""
