"""Random graphs of a few ops, grown from the ops' descriptions. docs/random-graphs.md says how."""
