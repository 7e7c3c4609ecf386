"""The minimum noise fraction transform of an image."""
