"""Turns raw text into explicit argument pairs, in flat memory."""
