"""What runs inside pytest: checking op cases, and recording verdicts."""
