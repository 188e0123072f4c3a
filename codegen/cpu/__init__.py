"""The CPU back end's parts of a build."""
