"""One reader for each format. Each returns RawData, and knows nothing of what follows."""
