"""Splits a text that many machines printed into what each one printed.

`detection` looks for tags and headings. `sections` and `tagged` sort the lines into streams, `membership` decides which
streams are nodes, and `node_texts` puts it all together.
"""
