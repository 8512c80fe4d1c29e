"""The checks that `verify` runs. Each adds what it finds to `Findings`."""
