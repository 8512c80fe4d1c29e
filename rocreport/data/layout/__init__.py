"""Where the data lie: the header, the rows that are not data, and the rows that make up one participant."""
