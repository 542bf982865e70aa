"""What the analyses that find structure share."""
