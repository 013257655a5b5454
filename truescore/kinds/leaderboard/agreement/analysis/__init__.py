"""The questions of an audit against gold, one module each."""
