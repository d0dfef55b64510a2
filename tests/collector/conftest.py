import datetime
import ipaddress
from contextlib import ExitStack, closing

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.destination import Sink
from tracejury.collector import Collector, connect
from tracejury.collector._intake import Limits


@pytest.fixture
def db(tmp_path):
    return tmp_path / "store.duckdb"


@pytest.fixture
def start(db):
    """Starts a collector in this process. `rows(query)` on it gives tuples."""
    with ExitStack() as started:

        def start(limits=None, **options):
            collector = Collector(db, grpc_port=0, http_port=0, **options)
            collector._limits = limits or Limits()
            started.enter_context(collector)
            client = collector.client = started.enter_context(connect(db))
            collector.rows = lambda query: [
                tuple(row.values()) for row in client.sql(query).to_pylist()
            ]
            return collector

        yield start


@pytest.fixture
def sink():
    with closing(Sink()) as sink:
        yield sink


@pytest.fixture
def pem(tmp_path):
    """A key, and its self-signed certificate for 127.0.0.1."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=sink")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    host = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    unsigned = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = unsigned.add_extension(host, critical=False).sign(key, hashes.SHA256())
    form, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    private = key.private_bytes(form, serialization.PrivateFormat.PKCS8, plain)
    (tmp_path / "sink.pem").write_bytes(certificate.public_bytes(form) + private)
    return tmp_path / "sink.pem"
