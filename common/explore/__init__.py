"""Searching for disagreements with Hypothesis, and shrinking them."""
