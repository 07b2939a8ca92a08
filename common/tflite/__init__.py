"""Reading, running and writing TFLite files. These load LiteRT, so only workers import them."""
