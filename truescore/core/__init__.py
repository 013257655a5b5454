"""What every layer shares: errors, option declarations, notices, results and progress."""
