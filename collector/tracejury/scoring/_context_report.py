"""The part of a report that grades what the agent was given. It moves no score and no verdict."""

from pydantic import BaseModel, Field


class ContextAssessment(BaseModel):
    score: float | None = Field(default=None, ge=0, le=10)
