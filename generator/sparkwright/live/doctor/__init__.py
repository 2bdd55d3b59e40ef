"""`doctor`: checks of an install."""
