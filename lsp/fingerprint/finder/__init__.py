"""Where the print is in a picture, and how far apart its ridges are."""
