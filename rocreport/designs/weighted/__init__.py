"""Each participant stands for a known number of people."""
