"""A tab's prints, which several pages work on."""
