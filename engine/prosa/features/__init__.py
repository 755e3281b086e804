"""What learners see of a text."""
