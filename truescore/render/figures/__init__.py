"""Figures. Only `gallery` may be imported eagerly: matplotlib is slow to load."""
