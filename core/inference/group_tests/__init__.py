"""What the analyses that compare groups and counts share."""
