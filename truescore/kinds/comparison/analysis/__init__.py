"""From two aligned runs to a decision."""
