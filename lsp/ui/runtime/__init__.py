"""What keeps the app running: tabs, results, memory, routes and start-up."""
