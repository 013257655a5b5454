"""The statistics of the judge-ensemble audit. docs/ensemble.md gives each formula."""
