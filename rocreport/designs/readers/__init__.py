"""Every reader reads every case."""
