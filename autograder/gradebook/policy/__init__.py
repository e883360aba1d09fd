"""Course policy: the plain files that a TA edits, and the grades that follow from them."""
