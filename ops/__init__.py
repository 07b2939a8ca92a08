"""One folder for each op. docs/adding-an-op.md says what goes in it."""
