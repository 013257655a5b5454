"""Further metrics and cost, beside the score."""
