"""How far verdicts agree with a gold label, and which way they lean."""
