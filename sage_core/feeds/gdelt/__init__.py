"""GDELT: its event and GKG files, and its DOC API."""
