"""What noxfile.py needs. Imports only the standard library and what Nox installs."""
