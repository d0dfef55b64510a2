"""Writes docs/recipes.md from the recipes that the SQL page offers."""

from pathlib import Path

from tracejury.web._sql import recipes

PAGE = Path(__file__).parents[1] / "docs/recipes.md"
INTRODUCTION = """\
# SQL recipes

Queries to run as they are, or to start from; the [SQL page](pages.md) offers them too.
[SQL](sql.md) describes the tables, and the ways to send a query. A query over `runs` can be
narrowed with, say, `WHERE environment = 'prod' AND started_at > now() - INTERVAL 7 DAY`.
"""


def page() -> str:
    parts = [INTRODUCTION]
    for recipe in recipes():
        parts.append(f"## {recipe['title']}\n")
        parts += [f"{recipe['note']}\n"] if "note" in recipe else []
        parts.append(f"```sql\n{recipe['query']}```\n")
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
