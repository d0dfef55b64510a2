"""Scoring a lake, on the processes of one machine or on a Dask cluster."""
