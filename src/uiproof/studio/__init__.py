"""A local web app over the operations. It parses, calls and presents."""
