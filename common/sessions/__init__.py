"""Environments for other builds, under Nox or not. Imports only what Nox brings."""
