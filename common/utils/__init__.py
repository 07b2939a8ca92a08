"""Helpers under the names that upstream's test files import."""
