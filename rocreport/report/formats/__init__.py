"""From the one document to each kind of file."""
