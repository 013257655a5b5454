"""Statistics: arrays in, frozen results out. docs/methods.md gives each formula."""
