"""Plants general faults in any op, to find those that its precommit tier lets through."""
