"""Plumbing that knows nothing of OpenCL: errors, and readers for text, tables, TOML and grammars."""
