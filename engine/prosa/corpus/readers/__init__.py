"""One reader for each format. A format's library is imported when the format is first met."""
