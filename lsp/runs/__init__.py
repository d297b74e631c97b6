"""Jobs, their journals, and live runs with their queue."""
