"""Clauses, phrases and the shape of dependency trees."""
