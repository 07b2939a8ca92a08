"""The harness. docs/architecture.md is its map."""
