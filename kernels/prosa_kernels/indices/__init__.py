"""The indices: each is declared beside the kernel that computes it."""
