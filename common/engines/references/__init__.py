"""TensorFlow writes the references, and the cache keeps them."""
