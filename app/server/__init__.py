"""The web server: the application, its guards, and the processes that search."""
