"""The validation study: simulate known truth, and see how often each method is wrong."""
