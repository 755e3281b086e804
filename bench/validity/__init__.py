"""How far each index survives automatic annotation."""
