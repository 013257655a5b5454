"""Sections describe a figure as a `Plot`. Pages draw it as SVG; PDF and notebooks by matplotlib."""
