"""The HTML that notebooks, feedback and the TA's pages share. Pages need no network."""
