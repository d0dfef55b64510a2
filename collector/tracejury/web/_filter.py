"""The runs that a URL selects."""

import re
from datetime import UTC
from typing import Any

from starlette.exceptions import HTTPException

from tracejury.readers._durations import read_moment
from tracejury.store._schema import RUN_TIME
from tracejury.web._visit import Visit

SHARED = ("agent", "version", "env", "since", "until")
OF_THE_LIST = (*SHARED, "q", "verdict", "rule", "only", "tool", "conversation")
ONLY = {
    "halted": "halted",
    "errors": "(errors > 0 OR error IS NOT NULL)",
    "labelled": "run_id IN (SELECT run_id FROM labels)",
    "unlabelled": "run_id NOT IN (SELECT run_id FROM labels)",
}
_CONDITIONS = {
    "agent": "coalesce(agent, '(none)') = $agent",
    "version": "coalesce(agent_version, '(none)') = $version",
    "env": "environment = $env",
    "conversation": "conversation_id = $conversation",
    "verdict": "verdict = lower($verdict)",
    "rule": "run_id IN (SELECT run_id FROM findings WHERE rule = $rule)",
    "tool": "run_id IN (SELECT run_id FROM steps WHERE kind = 'tool' AND name = $tool)",
    "since": f"{RUN_TIME} >= $since::TIMESTAMP",
    "until": f"{RUN_TIME} < $until::TIMESTAMP",
}
_SEARCHED = """lower(concat_ws(' ', run_id, trace_ids::VARCHAR, agent, conversation_id, user_id,
                               goal, final_answer, error, halt_reason))"""
_WORD = re.compile(r'"([^"]+)"|([^\s"]+)')
_MOST_WORDS, _MOST_CHOICES = 12, 200


class Filter:
    def __init__(self, visit: Visit, names: tuple[str, ...]) -> None:
        self.given = {name: value for name in names if (value := visit.asked(name))}
        self.parameters: dict[str, Any] = dict(self.given)
        for name in self.given.keys() & {"since", "until"}:
            try:
                self.parameters[name] = read_moment(self.given[name], UTC).isoformat()[:-6]
            except ValueError as error:
                raise HTTPException(400, f"{name}: {error}") from None
        terms = [_CONDITIONS[name] for name in self.given if name in _CONDITIONS]
        if only := self.given.get("only"):
            if only not in ONLY:
                raise HTTPException(400, f"only must be one of {', '.join(ONLY)}")
            terms.append(ONLY[only])
        if words := _WORD.findall(self.given.get("q", "")):
            if len(words) > _MOST_WORDS:
                raise HTTPException(400, f"search for {_MOST_WORDS} words at most, or quote them")
            self.parameters |= {f"word{n}": "".join(word) for n, word in enumerate(words)}
            found = " AND ".join(f"contains(text, lower($word{n}))" for n in range(len(words)))
            terms.append(f"list_transform([{_SEARCHED}], lambda text: {found})[1]")
        self.condition = " AND ".join(terms) or "true"


def choices(visit: Visit) -> dict[str, list[str]]:
    """The commonest values of each list in the form."""
    columns = {"agent": "agent", "version": "agent_version", "env": "environment"}
    tables = {name: f"{column} AS value FROM runs" for name, column in columns.items()}
    tables["rule"] = "rule AS value FROM findings"
    lists = (
        f"""(SELECT coalesce(list(value ORDER BY value), []) FROM (
                SELECT value FROM (SELECT {table}) WHERE length(value) BETWEEN 1 AND 200
                GROUP BY value ORDER BY count(*) DESC LIMIT {_MOST_CHOICES})) AS {name}"""
        for name, table in tables.items()
    )
    return visit.rows(f"SELECT {', '.join(lists)}")[0]
