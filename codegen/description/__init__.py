"""Descriptions: what a library's headers declare, as data, and how two versions of a library differ."""
