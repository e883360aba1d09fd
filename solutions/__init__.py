"""Reference solutions. The kit reads them as files and never imports them."""
