"""What is read from a whole ROC curve."""
