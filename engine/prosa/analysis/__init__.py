"""What can be learnt about a model or its examples. Import the module that you need:

- `evaluation`: how well a model agrees with people.
- `comparison`: which of several candidates is the best, and whether by more than chance.
- `description`: how each index varies with a label.
- `explanation`: what drives a model and each of its scores.
"""
