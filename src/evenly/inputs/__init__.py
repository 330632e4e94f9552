"""Where samples come from: memory, files and engines."""
