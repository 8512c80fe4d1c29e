"""What every study goes through: rows, rules and a scorer, estimated by a design. It imports no design and no analysis.

Read `design.py` and `estimator.py` for what a design must give, and `evaluate.py` for the one evaluator.
"""
