"""Call an answer, record its forward pass, and classify the operations in it."""
