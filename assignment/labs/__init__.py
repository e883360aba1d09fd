"""The labs that come with the kit, a folder each."""
