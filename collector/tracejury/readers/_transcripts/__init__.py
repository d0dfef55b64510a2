"""What coding agents write down as they work, as spans. One session is one run."""
