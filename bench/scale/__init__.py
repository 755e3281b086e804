"""Time, memory and the driver's cost as corpora and workers grow."""
