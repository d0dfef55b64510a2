"""`tracejury metrics`."""

from tracejury.cli._options import Format, OutputFormat
from tracejury.cli._output import print_json, stdout


def metrics(output: Format = OutputFormat.TEXT) -> None:
    """List what is measured: by the verifiers from 0 to 1, and by a jury from 0 to 10."""
    from tracejury.traps._catalogue import metric_rows, metrics_text

    if output is OutputFormat.TEXT:
        stdout.print(metrics_text(), soft_wrap=True)
        return
    for row in metric_rows():
        print_json(row)
