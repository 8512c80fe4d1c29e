"""Whether tests differ from each other, and whether a test differs between groups of participants."""
