"""Why a set-up is broken: a post's evidence, matched against the catalogue of causes."""
