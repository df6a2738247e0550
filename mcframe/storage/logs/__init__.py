"""Logs of episodes, read and written. Reading needs pandas, which takes long to import."""
