"""In a worker: a converter for each frontend."""
