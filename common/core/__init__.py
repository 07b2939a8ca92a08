"""Cases, references, comparison and verdicts. Imports neither engine."""
