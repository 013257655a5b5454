"""What the simulations show, decided before the page words it."""
