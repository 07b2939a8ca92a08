"""TensorFlow, the two frontends, OpenVINO inference, and the workers they run in."""
