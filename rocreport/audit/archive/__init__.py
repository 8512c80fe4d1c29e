"""What goes into an archive, and how it is laid out."""
