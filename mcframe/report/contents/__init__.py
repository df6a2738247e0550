"""What each kind of result shows, as a report of blocks."""
