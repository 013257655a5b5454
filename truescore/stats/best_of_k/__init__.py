"""What picking the best of K candidates gains from a scorer's error, and bounds on it."""
