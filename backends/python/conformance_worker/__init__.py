"""The worker protocol in Python. See docs/protocol.md."""
