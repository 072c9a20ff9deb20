"""From a brief to an app that is proved to work."""
