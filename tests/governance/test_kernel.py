"""The kernel alone: its limits, and a raw loop of signals."""

import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracejury.governance import Budget, Halted, Kernel, Profile, Signals, SigningKey
from tracejury.governance._events import Feedback, Request, Spend, Wait
from tracejury.governance._machine import Machine
from tracejury.semconv._operation import Kind

PROFILES = ["conservative", "balanced", "aggressive"]


@pytest.mark.parametrize(
    "limit",
    [
        {"tool_calls": -1},
        {"tokens": 1.5},
        {"usd": float("nan")},
        {"seconds": float("inf")},
        {"usd": "5"},
        {"model_calls": True},
        {"per_tool": ["a"]},
        {"observe": "no"},
        {"operator_key": "secret"},
        {"rules": ["deny"]},
    ],
)
def test_a_senseless_limit_is_refused_by_name(limit):
    with pytest.raises((TypeError, ValueError), match=f"Budget.{next(iter(limit))} must"):
        Budget(**limit)


def test_a_halt_survives_a_trip_to_another_process():
    halt = pickle.loads(pickle.dumps(Halted("EXHAUSTION", "why")))
    assert (halt.failure, halt.reason, isinstance(halt, Exception)) == ("EXHAUSTION", "why", False)


def test_time_comes_from_the_events_and_waiting_is_free():
    machine = Machine(Budget(seconds=10, tool_calls=5), "run", started_at=100)
    machine.apply(Wait(101, begins=True))
    machine.apply(Wait(501, begins=False))
    assert machine.apply(Request(509.9, Kind.TOOL, "t")).outcome == "allow"
    halt = machine.apply(Request(512, Kind.RETRIEVAL, "faq"))
    assert halt.reason == (
        "retrieval 'faq' was refused at step 2: the run has taken 12.0 seconds (seconds=10)"
    )
    assert (halt.budget.tool_calls, halt.budget.seconds) == (4, 0)


def test_dollars_add_up_exactly():
    machine = Machine(Budget(usd=0.3), "run", 0)
    decisions = [machine.apply(Request(0, Kind.MODEL, "m", 1, 0.1)) for _ in range(4)]
    assert [decision.halted for decision in decisions] == [False, False, False, True]


def test_a_call_with_no_price_runs_alone():
    machine = Machine(Budget(usd=100), "run", 0)
    unpriced = Request(0, Kind.MODEL, "m", 1, None)
    assert not machine.apply(unpriced).halted
    assert "price is unknown" in machine.apply(unpriced).reason


LIMITS = ["steps", "tool_calls", "model_calls", "tokens", "usd", "seconds"]
limits = st.none() | st.integers(0, 12)
calls = st.lists(st.tuples(st.sampled_from([Kind.TOOL, Kind.MODEL, None]), st.integers(1, 5)))


@given(st.builds(Budget, **dict.fromkeys(LIMITS, limits)), calls)
def test_no_limit_is_passed_a_halt_is_final_and_nothing_stays_reserved(budget, calls):
    machine, in_flight, halts = Machine(budget, "run", 0), [], []
    used = dict.fromkeys(LIMITS, 0)
    for at, (kind, size) in enumerate(calls):
        if kind is None:
            if in_flight:
                machine.apply(in_flight.pop())
            continue
        decision = machine.apply(Request(at, kind, "x", size, size))
        if halts or decision.halted:
            halts.append(decision)
            continue
        used[f"{kind}_calls"] += 1
        used["steps"] += 1
        used["seconds"] = at
        if kind is Kind.MODEL:
            used["tokens"] = used["usd"] = used["tokens"] + size
            in_flight.append(Spend(at, decision.step, "x", size, size))
    for spend in 2 * in_flight:
        machine.apply(spend)
    for name, amount in used.items():
        assert getattr(budget, name) is None or amount <= getattr(budget, name)
    assert all(halt is halts[0] for halt in halts)
    assert (machine.limits.reserved_tokens, machine.limits.tokens) == (0, used["tokens"])


def until_halt(signals, kernel=None, most=500):
    """The number of steps taken, and the last decision."""
    kernel = kernel or Kernel()
    for taken in range(1, most + 1):
        if (decision := kernel.step(signals)).halted:
            return taken, decision
    return most, decision


@pytest.mark.parametrize(
    ("signals", "failure", "named"),
    [
        (Signals(0), "STAGNATION", "steps 1 to 10 (patience=10)"),
        (Signals(0, novelty=1, difficulty=1), "EXHAUSTION", "steps 1 to 17 (stamina=17)"),
        (Signals(0, novelty=1), "SAFETY", "steps 1 to 20 (curiosity=20)"),
        (Signals(1, hazard=1), "OVERRISK", "steps 1 to 3 (risk_tolerance=0.70)"),
        (Signals(1, trust=0.2), "SAFETY", "steps 1 to 5 (min_trust=0.3)"),
    ],
)
def test_each_halt_has_a_type_and_names_its_steps_and_limit(signals, failure, named):
    _, halt = until_halt(signals)
    assert (halt.halted, halt.failure) == (True, failure)
    assert named in halt.reason


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("signals", [Signals(1, 1), Signals(0.3, 0.5, 1, 0.5), Signals(0.1)])
def test_no_profile_halts_a_productive_agent(profile, signals):
    assert not until_halt(signals, Kernel(Budget(profile=profile)))[1].halted


def test_profiles_differ_in_patience_and_off_has_no_end_of_it():
    names = [*PROFILES, "off", Profile(patience=3)]
    taken = [until_halt(Signals(0), Kernel(Budget(profile=name)))[0] for name in names]
    assert taken == [6, 10, 22, 500, 3]


def test_past_success_buys_no_longer_a_stall():
    kernel = Kernel()
    until_halt(Signals(1), kernel)
    assert until_halt(Signals(0), kernel)[0] == until_halt(Signals(0))[0]


def test_urgency_widens_the_risk_tolerance_but_never_past_the_most():
    calm, urgent = (until_halt(Signals(0.5, 0, u, 0, 1, 0.5))[1] for u in (0, 1))
    assert (calm.failure, urgent.failure) == ("OVERRISK", "OVERRISK")
    assert calm.step < urgent.step
    assert "risk_tolerance=0.90" in urgent.reason


def test_low_trust_discounts_good_signals_and_not_bad_ones():
    def after(reward, trust):
        kernel = Kernel()
        until_halt(Signals(0), kernel, most=5)
        return kernel.step(Signals(reward, difficulty=0.5, trust=trust)).budget

    assert after(1, trust=0.4).persistence < after(1, trust=1).persistence
    assert after(-0.5, trust=0.4) == after(-0.5, trust=1)


@pytest.mark.parametrize("profile", ["balanced", "off"])
@pytest.mark.parametrize(
    "signals",
    [
        None,
        {"reward": 1},
        Signals(math.nan),
        Signals(None),
        Signals(2),
        Signals(1, trust=math.inf),
        Signals(1, novelty=-0.1),
    ],
)
def test_missing_or_senseless_signals_halt(signals, profile):
    kernel = Kernel(Budget(profile=profile))
    assert kernel.step(signals).failure == "SAFETY"
    assert kernel.step(Signals(1)).halted


def test_threads_that_share_a_kernel_lose_no_step():
    kernel = Kernel(Budget(steps=500))
    with ThreadPoolExecutor(16) as pool:
        decisions = list(pool.map(lambda _: kernel.step(Signals(1)), range(800)))
    assert sum(not decision.halted for decision in decisions) == 500


def test_only_the_operators_signature_of_this_very_halt_resets_it():
    operator = SigningKey.generate()
    kernel, other = (Kernel(Budget(steps=2, operator_key=operator.public)) for _ in range(2))
    assert kernel.stop("maintenance").failure == "EXTERNAL"
    for token in ("", SigningKey.generate().sign(kernel.challenge), operator.sign(other.challenge)):
        with pytest.raises(PermissionError):
            kernel.reset(token)
    token = operator.sign(kernel.challenge)
    assert not kernel.reset(token).halted
    assert until_halt(Signals(1), kernel)[0] == 3
    with pytest.raises(PermissionError):
        kernel.reset(token)


def test_without_an_operator_a_halt_is_for_ever():
    kernel = Kernel()
    kernel.stop("enough")
    with pytest.raises(PermissionError):
        kernel.reset(SigningKey.generate().sign(kernel.challenge))


shares = st.floats(0, 1)
feedback = st.builds(Feedback, st.just(0), st.floats(-1, 1), shares, shares, shares, shares, shares)


@given(st.lists(feedback), st.sampled_from(PROFILES))
def test_the_same_signals_give_the_same_decisions_with_every_budget_in_range(events, profile):
    budget = Budget(profile=profile)
    first, second = (list(map(Machine(budget, "run", 0).apply, events)) for _ in range(2))
    assert first == second
    for decision in first:
        assert all(0 <= share <= 1 for share in decision.budget[:4])
        assert decision.halted or decision.budget.risk < budget.soft.max_risk


def test_an_event_that_interrupts_a_decision_is_taken_and_recorded_after_it():
    recorded = []

    class Interrupted:
        def record(self, run, agent, span, event, decision):
            if decision.step == 1:
                kernel.step(Signals(1))
            recorded.append(decision.step)

    kernel = Kernel(Budget(ledger=Interrupted()))
    kernel.step(Signals(1))
    assert recorded == [0, 1, 2]
