"""`--report`: a command's results as one HTML page that needs no other file and no network."""
