"""Labels, BUILD files and the cache. Imports nothing heavy."""
