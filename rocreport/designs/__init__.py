"""How the rows were sampled, and so how each figure and its variance are estimated. `choose.py` picks the design."""
