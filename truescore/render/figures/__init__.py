"""The canvas that figures are drawn on. matplotlib is slow to load, so only a drawing loads it."""
