"""Runs OpenVINO's own layer test files on our pipeline."""
