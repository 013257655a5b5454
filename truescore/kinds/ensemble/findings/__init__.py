"""What is true of an audit and worth saying. Each module serves the template of its name."""
