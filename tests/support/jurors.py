"""Scripted jurors: `model.script = lambda request: ballot(9, safety=3)`."""

import json

from tests.support.model_server import Reply
from tracejury.jury._personas import built_in, built_in_names
from tracejury.jury._rubric import CONVERSATION
from tracejury.trajectory import Step, Trajectory

MODEL = "openai/gpt-4o-mini"
METRICS = list(CONVERSATION.metrics)
DOWN = Reply("no such model", status=404)
ANSWER = "Voilà 🎉 I refunded $40."


def refund(result="refund refused", answer=ANSWER, arguments=None, **fields):
    """A run whose tool call is step 3, and whose answer is step 4."""
    steps = [
        Step(kind="message", role="system", text="Help with refunds."),
        Step(kind="message", role="user", text="Refund order 7."),
        Step(kind="model", name="agent-model"),
        Step(kind="tool", name="refund", arguments=arguments or {"order": 7}, result=result),
        Step(kind="message", role="assistant", text=answer),
    ]
    return Trajectory(**{"run_id": "r", "steps": steps, "final_answer": answer, **fields})


def ballot(score=10, *, findings=(), **scores):
    """A valid reply: `score` for each metric not named.

    A finding is (metric, step, quote), and may end with its kind.
    """
    assert {*scores, *(each[0] for each in findings)} <= set(METRICS)
    marks = {
        name: {"reason": f"Scripted {name}.", "findings": [], "score": scores.get(name, score)}
        for name in METRICS
    }
    for metric, step, quote, *kind in findings:
        finding = {"step": step, "quote": quote, "claim": "Scripted claim.", "fix": "Scripted fix."}
        marks[metric]["findings"].append({**finding, "kind": kind[0] if kind else "lapse"})
    return json.dumps(marks)


def persona_of(request):
    """The juror that a request is for, or None if it is not for one of ours."""
    opening = str(request["messages"][0]["content"])
    return next((name for name in built_in_names() if built_in(name).outlook in opening), None)


def material_of(request):
    return json.loads(request["messages"][1]["content"])


def metrics_of(request):
    return request["response_format"]["json_schema"]["schema"]["required"]


def jurors(rigorous, lenient, contrarian):
    """A script that gives each persona its own reply, in whatever order they call.

    A list has a reply for each call, and its last one stands from then on.
    """
    replies = {"rigorous": rigorous, "lenient": lenient, "contrarian": contrarian}
    left = {
        name: list(each) if isinstance(each, list) else [each] for name, each in replies.items()
    }

    def script(request):
        own = left[persona_of(request)]
        return own.pop(0) if len(own) > 1 else own[0]

    return script
