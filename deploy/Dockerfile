# Untested: no test builds or runs this image.
#
#   docker build --file deploy/Dockerfile --tag tracejury .

FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY semconv semconv
COPY sdk sdk
COPY collector collector
COPY traps traps
RUN python -m venv /opt/tracejury \
    && /opt/tracejury/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim
COPY --from=build /opt/tracejury /opt/tracejury
COPY deploy/healthcheck.py /opt/tracejury/
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /var/lib/tracejury tracejury \
    && install --directory --owner tracejury --group tracejury --mode 0700 /var/lib/tracejury
# As numbers, so that Kubernetes can tell that it is not root.
USER 10001:10001
WORKDIR /var/lib/tracejury
VOLUME /var/lib/tracejury

# Off loopback, it will not start without tokens.
ENV PATH=/opt/tracejury/bin:$PATH \
    TRACEJURY_DB=/var/lib/tracejury/tracejury.duckdb \
    TRACEJURY_HOST=0.0.0.0
EXPOSE 4317 4318
HEALTHCHECK --timeout=15s --start-period=60s CMD ["python", "/opt/tracejury/healthcheck.py"]

# `serve` reaps its own children, so it needs no init. It drains for up to about 30 s on SIGTERM,
# and Docker waits only 10: run it with --stop-timeout 45.
ENTRYPOINT ["tracejury"]
CMD ["serve"]
