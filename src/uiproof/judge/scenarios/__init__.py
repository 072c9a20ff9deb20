"""Pages and flows that an app must have, and the running of them."""
