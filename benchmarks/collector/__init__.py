"""The collector beside MLflow, on one workload. `make bench` prints the comparison."""
