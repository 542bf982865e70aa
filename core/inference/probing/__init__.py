"""What the analyses that ask questions of one model share."""
