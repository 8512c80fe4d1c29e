"""A first study file, from a survey of the data and the user's answers. It prints, asks and opens nothing."""
