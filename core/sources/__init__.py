"""The files that shops bring: folders, zips, tables and URLs, read into catalogue changes."""
