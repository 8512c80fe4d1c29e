"""What is reported beside a test's AUC and cut-offs. Each analysis asks the design, and returns its own block."""
