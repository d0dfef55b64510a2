"""Reports as HTML: the parts of the pages, and the same parts as one file."""
