"""Known failures: their entries, the one matcher, and the witnesses that hold them to account."""
