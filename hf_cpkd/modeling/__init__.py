"""What a checkpoint needs to predict.

These files are copied into every checkpoint and run there with only torch and transformers installed. So they import
nothing else of the package, and each other only as `from .sibling import name`.
"""
