"""The pages, which read a store through a `Connection`."""
