"""Generated prints, whose ridge directions are known exactly."""
