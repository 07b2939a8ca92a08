"""Timing an op on OpenVINO, TensorFlow and NumPy, and telling a regression from noise."""
