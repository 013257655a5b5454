"""Remote data: addresses, the Hub, and checked downloads."""
