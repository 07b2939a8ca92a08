"""Changes to a TensorFlow graph that take it round OpenVINO's faults."""
