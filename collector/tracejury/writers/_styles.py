"""How the parts of a scorecard show findings."""

EXCERPT = 200
MOST_LISTED = 5
SEVERITY_STYLES = {"critical": "red", "high": "red", "medium": "yellow", "low": "dim"}
