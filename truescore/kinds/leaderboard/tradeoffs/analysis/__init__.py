"""The statistics of further metrics and of cost."""
