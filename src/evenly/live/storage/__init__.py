"""A monitor as facts that can be stored. docs/monitor-files.md gives the format."""
