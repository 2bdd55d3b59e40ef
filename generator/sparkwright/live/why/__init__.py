"""`why`: what holds an object up or made it fail, and what to change."""
