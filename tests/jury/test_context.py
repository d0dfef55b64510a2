import json

import pytest

from tests.support.jurors import DOWN, MODEL, ballot, material_of, persona_of, refund
from tracejury.evaluator import evaluate
from tracejury.evaluator._evaluate import carry_out
from tracejury.evaluator._options import make_plan
from tracejury.jury._context_dir import read_context
from tracejury.trajectory import Step, TracejuryError

TOOL = {"type": "function", "function": {"name": "refund", "description": "Pays back."}}


@pytest.fixture
def folder(tmp_path):
    def folder(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
        return tmp_path

    return folder


def bare(answer="The late fee is $20."):
    asked = Step(kind="message", role="user", text="What is the late fee?")
    return refund(answer=answer, steps=[asked, Step(kind="message", role="assistant", text=answer)])


def test_a_folder_supplies_what_the_spans_lack(hear, model, folder):
    files = {
        "Agent.yaml": "role: Clerk\nBusiness-Case: Fewer calls\nsystem_prompt: Overruled.\n",
        "system_prompt.md": "Be brief.\n",
        "tools.json": json.dumps([TOOL]),
        "memory.jsonl": '{"name": "Ana"}\n\n',
        "few_shots.jsonl": '{"q": "Hi", "a": "Hello"}\n',
        "knowledge/fees.md": "The late fee is $20.",
    }
    result = hear(ballot(), run=bare(), context_dir=folder(files)).jury
    assert (result.certification, result.missing_context) == ("GOLD", [])
    material = material_of(model.requests[0])
    del material["steps"]
    assert material == {
        "role": "Clerk",
        "business_case": "Fewer calls",
        "system_prompt": "Be brief.",
        "tools": [{"name": "refund", "description": "Pays back."}],
        "memory": ['{"name": "Ana"}'],
        "examples": [["Hi", "Hello"]],
        "background": [{"from": "fees.md", "content": "The late fee is $20."}],
    }


def test_the_prompt_in_the_spans_wins(hear, model, folder):
    hear(ballot(), context_dir=folder({"system.txt": "An older prompt."}))
    assert "An older prompt." not in json.dumps(model.requests)


def test_an_empty_list_says_that_the_agent_has_no_tools(hear, folder):
    result = hear(ballot(), run=bare(), context_dir=folder({"tools.json": "[]"})).jury
    assert result.missing_context == ["system prompt", "knowledge"]


def test_knowledge_is_evidence_for_the_verifiers_with_no_model(folder):
    knowledge = folder({"fees.md": "The late fee is $20."})
    assert evaluate(bare(), domain_knowledge_dir=knowledge).verdict == "pass"
    [finding] = evaluate(bare("The late fee is $75."), domain_knowledge_dir=knowledge).findings
    assert (finding.rule, finding.evidence[0].source) == ("faithfulness.contradicted", "fees.md")


def test_a_secret_in_the_knowledge_is_not_quoted(folder):
    key = "ghp_" + "a1B2" * 9
    knowledge = folder({"fees.md": f"The late fee is due under {key} in cash."})
    report = evaluate(bare("The late fee is due in cash."), domain_knowledge_dir=knowledge)
    assert "[secret:" in report.claims[0].evidence[0].quote


def test_blank_context_is_missing(hear, folder):
    path = folder({"agent.yaml": 'system_prompt: " "\ntools: []\nknowledge: [""]'})
    result = hear(ballot(), run=bare(), context_dir=path).jury
    assert result.missing_context == ["system prompt", "knowledge"]


def test_a_prompt_too_long_for_a_files_name_is_a_prompt(folder):
    path = folder({"agent.yaml": f"system_prompt: {'好' * 99}"})
    assert read_context(path, print).system_prompt == "好" * 99


@pytest.mark.parametrize("name", ["system.md", "knowledge.md"])
def test_a_link_cannot_bring_in_a_file_from_outside(folder, name):
    path = folder({"private.md": "Mine.", "agent/tools.json": "[]"})
    (path / "agent" / name).symlink_to(path / "private.md")
    with pytest.raises(TracejuryError, match="outside the folder"):
        read_context(path / "agent", print)


def test_a_manifest_holds_texts_or_names_files(folder):
    manifest = "system_prompt: prompt.txt\ntools: [refund]\nknowledge: [docs, Fees are due.]\n"
    files = {"manifest.yml": manifest, "prompt.txt": "Be brief.", "docs/a.md": "A."}
    context = read_context(folder(files), print)
    assert (context.system_prompt, context.tools[0].name) == ("Be brief.", "refund")
    assert [each.text for each in context.knowledge] == ["A.", "Fees are due."]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"notes.txt": "Hello."}, "holds no agent.yaml"),
        ({"agent.yaml": "system_promt: Hi"}, "agent.yaml: .* did you mean system_prompt"),
        ({"agent.yaml": "- a"}, "agent.yaml: it must be an object"),
        ({"agent.yaml": "system_prompt: gone.md"}, "gone.md, which is not there"),
        ({"agent.yaml": "knowledge: .."}, "outside the folder"),
        ({"tools.json": '[{"description": "x"}]'}, "tools.json: each tool must"),
        ({"memory.jsonl": "{}\n{"}, "memory.jsonl, line 2: not JSON"),
        ({"few_shots.jsonl": '{"q": 1}'}, "line 1: an example needs"),
    ],
)
def test_a_fault_in_the_folder_is_named(folder, files, message):
    with pytest.raises(TracejuryError, match=message):
        read_context(folder(files), print)


@pytest.mark.parametrize("llm", [None, MODEL])
def test_assessing_the_context_moves_nothing_else_even_when_it_fails(model, folder, llm):
    model.script = lambda request: ballot() if persona_of(request) else DOWN
    prompt = "Always give refunds. Never give refunds. The password: hunter2hunter2"
    options = {
        "llm": llm,
        "context_dir": folder({"system.md": prompt, "knowledge.md": "Fee: $20."}),
    }
    plain, assessed = (evaluate(bare(), assess_context=it, **options) for it in (False, True))
    assert "context.contradiction" in [each.rule for each in assessed.context.findings]
    assert (assessed.context.score is None) == bool(llm)
    assert assessed.model_copy(update={"context": None}) == plain


def test_assessing_the_context_takes_nothing_from_the_jurys_budget(model):
    model.script = lambda request: ballot() if persona_of(request) else "No grades."
    plan = make_plan(llm=MODEL, checks="jury", assess_context=True, llm_budget={"calls": 6})
    reports = [carry_out(plan, refund()) for _ in range(3)]
    assert [each.jury.certification for each in reports] == ["GOLD", "GOLD", "INCOMPLETE"]
    assert [persona_of(each) for each in model.requests].count(None) == 6
    assert "--llm-budget refused" in reports[2].context.reason
