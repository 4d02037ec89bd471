"""One run: the scheduler, and the state that it keeps for each stage."""
