"""Quotes, and where they stand."""

from typing import Self

from pydantic import BaseModel

from tracejury.trajectory import Case, Trajectory


class Evidence(BaseModel):
    """A quote that is really there: `text[start:end] == quote`, counted in code points.

    The text is the `content` of `steps[step]`, of `history[history_step]`, or the case's
    `references[reference]`. Exactly one of the three is set.
    """

    step: int | None
    quote: str
    start: int
    end: int
    history_step: int | None = None
    reference: int | None = None
    source: str | None = None
    """The file that the text came from, and the place in it."""

    @classmethod
    def of(cls, step: int, content: str, start: int, end: int) -> Self:
        """The quote of `content[start:end]`, where `content` is that of `steps[step]`."""
        quote = content[start:end]
        return cls(step=step, quote=quote, start=start, end=start + len(quote))

    def is_in(self, run: Trajectory, case: Case) -> bool:
        """Whether the quote is where it says."""
        if self.step is not None:
            texts = [step.content for step in run.steps[self.step : self.step + 1]]
        elif self.history_step is not None:
            texts = [s.content for s in run.history[self.history_step : self.history_step + 1]]
        else:
            texts = [] if self.reference is None else case.references[self.reference :][:1]
        return any(text[self.start : self.end] == self.quote for text in texts)
