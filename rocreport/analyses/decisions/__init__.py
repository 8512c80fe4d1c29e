"""What acting on a result would do: predictive values, costs, and the net benefit of a risk."""
