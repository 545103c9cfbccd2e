"""The Lark grammars, one for each dialect. Installed as `clparse.grammars`."""
