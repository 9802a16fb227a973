"""Frames, messages and the client. It knows bytes, not operators."""
