"""The scoring flags that send a doubtful text to a person."""
