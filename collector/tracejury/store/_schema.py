"""The layout of the file. The views are public; the tables in `_store` are not.

There are no keys or indexes: in DuckDB they slow both the inserts and our look-ups.
Times are TIMESTAMP in UTC, since Python cannot fetch a TIMESTAMPTZ without pytz.
"""

FORMAT_VERSION = 5

PUBLIC_TABLES = (
    "claims",
    "decisions",
    "findings",
    "labels",
    "logs",
    "profiles",
    "releases",
    "runs",
    "scores",
    "sign_offs",
    "spans",
    "steps",
    "unscored",
)
RUN_TABLES = ("runs", "steps", "scores", "claims", "findings", "decisions")
TABLES = (
    *("progress", "spans", "logs", *RUN_TABLES),
    *("untied", "pending", "passed_over", "ties", "groups", "stale"),
    *("releases", "profiles", "sign_offs", "labels", "lake", "unpublished"),
)
RUN_TIME = "coalesce(started_at, stored_at)"
OWN_TRACE = "coalesce(trace_ids[1], run_id)"
"""Under which a lake keeps a run."""
LOG_TIME = "coalesce(nullif(time_ns, 0), observed_ns)"

_TEXT = "VARCHAR USING COMPRESSION zstd"
_JSON = "JSON USING COMPRESSION zstd"
# Compressed a row at a time: to read one row of a zstd column is to decompress a thousand.
_PACKED = "BLOB USING COMPRESSION uncompressed"
_USAGE = """input_tokens BIGINT, output_tokens BIGINT, cache_read_tokens BIGINT,
    cache_write_tokens BIGINT, reasoning_tokens BIGINT, cost_usd DOUBLE"""
# `size` is about the bytes of a row's text. `arrival` numbers the commits. `settled` says that the
# row came from a file, so that its trace expects no more.
_ARRIVAL = "size BIGINT, arrival BIGINT, received_at DOUBLE, settled BOOLEAN"

# `decision` is the whole of it, and `heading` is the same without its results.
# `profiles` has a row for each change, of which the latest is in force.
HISTORY = f"""
CREATE TABLE _store.releases (
    release_id VARCHAR, agent VARCHAR, agent_version VARCHAR, environment VARCHAR, source VARCHAR,
    outcome VARCHAR, failed_rules VARCHAR[], tier VARCHAR, policy VARCHAR,
    runs INTEGER, pass_rate DOUBLE, mean_score DOUBLE, decided_at TIMESTAMP,
    heading {_JSON}, decision {_JSON}
);
CREATE TABLE _store.profiles (
    agent VARCHAR, name VARCHAR, use_case VARCHAR, tier VARCHAR, stored_at TIMESTAMP, profile JSON
);
CREATE TABLE _store.sign_offs (
    agent VARCHAR, agent_version VARCHAR, signed_by VARCHAR, signed_at TIMESTAMP, note VARCHAR,
    release_id VARCHAR
);
"""

# `person` is the name as it is compared. The run's `trace_ids`, and the id of one of its spans,
# find the run again under another id.
LABELS = """
CREATE TABLE _store.labels (
    run_id VARCHAR, label VARCHAR, note VARCHAR, labelled_by VARCHAR, labelled_at TIMESTAMP,
    person VARCHAR, trace_ids VARCHAR[], span_id VARCHAR
);
"""

# `lake` has a row if the store is published. Arrivals up to `published` are there, and those up to
# `planned` are on their way under `planned_stem`. `unpublished` notes the traces with new results.
PUBLISHING = """
CREATE TABLE _store.lake (
    url VARCHAR, lake_id VARCHAR, store_id VARCHAR,
    published BIGINT, planned BIGINT, planned_stem VARCHAR
);
CREATE TABLE _store.unpublished (trace_id VARCHAR, noted_at DOUBLE);
"""

SCHEMA = f"""
CREATE SCHEMA _store;
CREATE TABLE _store.format AS SELECT {FORMAT_VERSION} AS version;

CREATE TABLE _store.spans (
    trace_id VARCHAR, span_id VARCHAR, parent_id VARCHAR, name VARCHAR,
    start_ns UBIGINT, end_ns UBIGINT, status_code INTEGER, status_message VARCHAR,
    service VARCHAR, operation VARCHAR, agent VARCHAR, model VARCHAR, provider VARCHAR,
    tool VARCHAR, conversation_id VARCHAR, {_USAGE},
    short_attributes {_JSON}, long_attributes {_JSON}, events {_JSON}, links {_JSON},
    resource JSON, scope JSON, resource_schema_url VARCHAR,
    span_kind INTEGER, flags UINTEGER, trace_state VARCHAR,
    dropped_attributes UINTEGER, dropped_events UINTEGER, dropped_links UINTEGER, {_ARRIVAL}
);

-- `position` counts the records in the order of their arrival.
CREATE TABLE _store.logs (
    trace_id VARCHAR, span_id VARCHAR, event_name VARCHAR, time_ns UBIGINT, observed_ns UBIGINT,
    severity_number INTEGER, severity_text VARCHAR, body {_JSON}, attributes {_JSON},
    service VARCHAR, resource JSON, scope JSON, resource_schema_url VARCHAR,
    flags UINTEGER, dropped_attributes UINTEGER, digest BLOB, copy INTEGER, position BIGINT,
    {_ARRIVAL}
);

-- `queued` is the last arrival that `untied` and `pending` know of. `bulk` counts the bytes of
-- very large rows, up to the point where it stops mattering.
CREATE TABLE _store.progress AS SELECT 0::BIGINT AS queued, 0::BIGINT AS bulk;

-- A row in each for every arrival at which a trace gained spans or logs.
CREATE TABLE _store.untied (trace_id VARCHAR, arrival BIGINT, position INTEGER);
CREATE TABLE _store.pending (
    trace_id VARCHAR, arrival BIGINT, position INTEGER,
    received_at DOUBLE, settled BOOLEAN, examined BOOLEAN
);
CREATE TABLE _store.passed_over (trace_id VARCHAR, state VARCHAR, reason VARCHAR);
-- Runs that are to be scored again as they stand.
CREATE TABLE _store.stale (run_id VARCHAR);

-- A trace with no row in `groups` stands alone.
CREATE TABLE _store.ties (trace_id VARCHAR, key VARCHAR, seeks BOOLEAN);
CREATE TABLE _store.groups (trace_id VARCHAR, group_id BIGINT, cut BOOLEAN);

-- `trajectory` lacks its `history`, so that later turns can read it cheaply, and the text of its
-- steps, which is in `steps`. A run is `final` unless it is waiting for more spans.
-- `saved_after` is set on a result made elsewhere: the last arrival that it accounts for.
CREATE TABLE _store.runs (
    run_id VARCHAR, verdict VARCHAR, score DOUBLE, reasons VARCHAR[], certification VARCHAR,
    measured DOUBLE, task_id VARCHAR, jury_score DOUBLE, judging_usd DOUBLE,
    agent VARCHAR, agent_version VARCHAR, environment VARCHAR, service VARCHAR,
    conversation_id VARCHAR, user_id VARCHAR, goal {_TEXT}, final_answer {_TEXT},
    complete BOOLEAN, halted BOOLEAN, halt_reason VARCHAR, error VARCHAR,
    steps INTEGER, model_calls INTEGER, tool_calls INTEGER, retrievals INTEGER,
    handoffs INTEGER, guardrails INTEGER, errors INTEGER, {_USAGE},
    started_at TIMESTAMP, ended_at TIMESTAMP, duration_ms DOUBLE,
    stored_at TIMESTAMP, scored_at TIMESTAMP, trace_ids VARCHAR[],
    trajectory {_PACKED}, history {_TEXT}, report {_PACKED}, digest VARCHAR, saved_after BIGINT,
    turn_of VARCHAR, turn_start_ns BIGINT, turn_steps INTEGER, turn_digest VARCHAR,
    size BIGINT, final BOOLEAN
);
CREATE TABLE _store.steps (
    run_id VARCHAR, step INTEGER, kind VARCHAR, name VARCHAR, agent VARCHAR,
    arguments {_JSON}, result {_TEXT}, status VARCHAR, error VARCHAR,
    role VARCHAR, text {_TEXT}, changes_state BOOLEAN, handoff JSON, guardrail JSON, {_USAGE},
    started_at TIMESTAMP, duration_ms DOUBLE, depth INTEGER, trace_id VARCHAR, span_id VARCHAR
);
CREATE TABLE _store.scores (
    run_id VARCHAR, source VARCHAR, metric VARCHAR, status VARCHAR, score DOUBLE,
    weight DOUBLE, confidence DOUBLE, reason VARCHAR
);
CREATE TABLE _store.claims (
    run_id VARCHAR, step INTEGER, text {_TEXT}, verdict VARCHAR, reason VARCHAR, evidence {_JSON}
);
CREATE TABLE _store.findings (
    run_id VARCHAR, step INTEGER, rule VARCHAR, severity VARCHAR, message VARCHAR, fix VARCHAR,
    evidence {_JSON}
);
CREATE TABLE _store.decisions (
    run_id VARCHAR, step INTEGER, outcome VARCHAR, failure VARCHAR, reason VARCHAR, budget JSON,
    observed BOOLEAN
);
{HISTORY}{LABELS}{PUBLISHING}"""

SPAN_FIELDS = """
    trace_id, span_id, parent_id, name,
    make_timestamp((start_ns // 1000)::BIGINT) AS started_at,
    (end_ns::HUGEINT - start_ns) / 1e6 AS duration_ms,
    CASE status_code WHEN 1 THEN 'ok' WHEN 2 THEN 'error' ELSE 'unset' END AS status,
    status_message, service, operation, agent, model, provider, tool, conversation_id,
    input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, reasoning_tokens, cost_usd,
    CASE WHEN long_attributes IS NULL THEN short_attributes
         WHEN short_attributes::VARCHAR = '{}' THEN long_attributes
         ELSE (left(short_attributes, -1) || ',' || substr(long_attributes, 2))::JSON
    END AS attributes,
    short_attributes, events, links, resource, scope, span_kind, start_ns, end_ns,
    trace_state, flags, dropped_attributes, dropped_events, dropped_links, resource_schema_url"""
LOG_FIELDS = f"""
    trace_id, span_id,
    coalesce(nullif(event_name, ''), attributes ->> '$."event.name"') AS event_name,
    make_timestamp(({LOG_TIME} // 1000)::BIGINT) AS logged_at,
    severity_number, severity_text, service, body, attributes, resource, scope,
    time_ns, observed_ns, position, flags, dropped_attributes, resource_schema_url"""
PRIVATE_TO_RUNS = (
    *("trajectory", "history", "report", "digest", "saved_after"),
    *("turn_of", "turn_start_ns", "turn_steps", "turn_digest", "size", "final"),
)

VIEWS = f"""
-- A log record adds to a span, so it says nothing of whether more spans will come.
CREATE OR REPLACE VIEW _store.arrivals AS
SELECT trace_id, arrival, min(start_ns) AS start_ns, max(received_at) AS received_at,
    bool_and(settled) AS settled
FROM (
    SELECT trace_id, arrival, start_ns, received_at, settled FROM _store.spans
    UNION ALL
    SELECT trace_id, arrival, NULL, received_at, nullif(settled, false) FROM _store.logs
    WHERE trace_id IS NOT NULL
) GROUP BY trace_id, arrival;

CREATE OR REPLACE VIEW _store.waiting AS
SELECT trace_id, arrival, received_at, examined FROM _store.pending
UNION ALL
SELECT trace_id, arrival, received_at, false FROM _store.spans
WHERE arrival > (SELECT queued FROM _store.progress)
UNION ALL
SELECT trace_id, arrival, received_at, false FROM _store.logs
WHERE arrival > (SELECT queued FROM _store.progress) AND trace_id IS NOT NULL;

CREATE OR REPLACE VIEW spans AS SELECT {SPAN_FIELDS} FROM _store.spans;
CREATE OR REPLACE VIEW logs AS SELECT {LOG_FIELDS} FROM _store.logs;
CREATE OR REPLACE VIEW runs AS SELECT * EXCLUDE ({", ".join(PRIVATE_TO_RUNS)}) FROM _store.runs;
CREATE OR REPLACE VIEW steps AS FROM _store.steps;
CREATE OR REPLACE VIEW scores AS FROM _store.scores;
CREATE OR REPLACE VIEW claims AS FROM _store.claims;
CREATE OR REPLACE VIEW findings AS FROM _store.findings;
CREATE OR REPLACE VIEW decisions AS FROM _store.decisions;
CREATE OR REPLACE VIEW releases AS SELECT * EXCLUDE (heading) FROM _store.releases;
CREATE OR REPLACE VIEW profiles AS FROM _store.profiles;
CREATE OR REPLACE VIEW sign_offs AS FROM _store.sign_offs;
CREATE OR REPLACE VIEW labels AS SELECT * EXCLUDE (person, trace_ids, span_id) FROM _store.labels;

CREATE OR REPLACE VIEW unscored AS
SELECT trace_id, 'pending' AS state,
    CASE WHEN bool_and(examined) THEN 'waiting for more spans, or for the idle timeout'
         ELSE 'waiting for a scorer' END AS reason
FROM _store.waiting GROUP BY trace_id
UNION ALL
FROM _store.passed_over ANTI JOIN _store.waiting USING (trace_id);
"""
