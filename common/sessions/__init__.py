"""What noxfile.py needs. Imports only the standard library, Nox, and what Nox brings."""
