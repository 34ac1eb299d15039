"""Learning from confirmed pairs."""
