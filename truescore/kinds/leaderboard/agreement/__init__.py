"""Judges audited against gold labels: agreement, leans and consistency."""
