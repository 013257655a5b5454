"""From what an evaluation left behind to aligned, screened scores. Computes no statistic."""
