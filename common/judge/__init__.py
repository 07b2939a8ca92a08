"""Compares the outputs of OpenVINO with a reference, within a bound for each element."""
