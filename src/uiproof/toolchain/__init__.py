"""Node, the pinned packages, and the resident worker that compiles with them."""
