"""The review page: editing a dub, and hearing the edits, in a browser."""
