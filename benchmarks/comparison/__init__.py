"""The parts of compare.py: environments to run in, what is measured there, and the page that shows it."""
