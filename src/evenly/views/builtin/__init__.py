"""One file for each family of views: it counts its tables and yields its checks."""
