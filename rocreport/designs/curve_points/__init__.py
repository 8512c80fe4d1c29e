"""The file holds the points of a published curve, and no participants."""
