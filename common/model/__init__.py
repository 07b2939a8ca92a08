"""Checking a whole model, and naming the ops that make it go wrong."""
