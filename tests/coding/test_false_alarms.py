import pytest

from tracejury.workflows._coding._session import session_reports


@pytest.mark.acceptance
def test_real_sessions_raise_nothing_high_or_critical(job, data):
    """These sessions are ordinary work, so any such finding has to be read."""
    files = sorted((data / "coding_agents").glob("*/*.jsonl.gz"))
    reports = [report for path in files for report in session_reports(job(path))]

    findings = [finding for report in reports for finding in report.findings]
    assert sum(report.session.tool_calls for report in reports) == 655
    assert [it.message for it in findings if it.severity in ("high", "critical")] == []
