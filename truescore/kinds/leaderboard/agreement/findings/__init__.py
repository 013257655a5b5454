"""What is true of an audit's results and worth saying. Templates only word these."""
