"""All that a student receives: stubs, local checks and the workbench."""
