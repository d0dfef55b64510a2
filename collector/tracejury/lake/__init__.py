"""Parquet in a folder or a bucket, which many collectors write and any machine reads."""
