"""The console: what the commands know, as pages. It acts only with the rights of whoever is looking."""
