"""Both adapters, against a server that acts out the documented errors."""

import logging
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db import connection
from django.utils import timezone

from reviews.models import ModelCall, ModelDay
from reviews.reader.llm import client
from reviews.reader.llm.errors import (
    CapReached,
    ModelDown,
    ModelError,
    ModelMisconfigured,
    UnusableAnswer,
)
from reviews.reader.llm.prompt import answer_schema
from reviews.reader.llm.server import Server
from reviews.readers import configured_client
from reviews.tests.fake_model import KEY, FakeModel, Step, status

pytestmark = pytest.mark.django_db


def complete(**options):
    messages = [{"role": "user", "content": "Hello"}]
    return configured_client(**options).complete("Be brief.", messages, answer_schema([]))


@pytest.fixture
def waits(monkeypatch):
    """The client's waits between tries, which take no time."""
    waited = []
    monkeypatch.setattr(
        client, "time", SimpleNamespace(monotonic=time.monotonic, sleep=waited.append)
    )
    return waited


def test_there_is_no_client_until_a_model_is_set():
    assert configured_client() is None


def test_an_answer_comes_with_its_tokens_and_is_traced(either_model):
    either_model.script(Step("Hi"))
    seen = []

    answer = complete(observer=lambda request, exchange: seen.append(request))

    assert (answer.text, answer.input_tokens, answer.output_tokens) == ("Hi", 100, 20)
    call = ModelCall.objects.get()
    assert (call.input_tokens, call.output_tokens, call.seconds) == (100, 20, answer.seconds)
    assert seen == [call.request]
    assert either_model.requests[0]["model"] == "fake-1"
    assert "Be brief." in call.request
    assert '"Hi"' in call.response


@pytest.mark.parametrize(
    "failure",
    [
        *(status(code) for code in (408, 409, 429, 500, 503, 529)),
        Step(status=502, body="<html>Bad gateway\0</html>"),
        Step(hangs_up=True),
        Step(body="<html>Please sign in</html>"),
        Step(body='{"choices": [], "content": 3}'),
        Step(body="[]"),
    ],
)
def test_a_passing_failure_is_retried(either_model, failure):
    either_model.script(failure, Step("Hi"))

    assert complete().text == "Hi"
    assert [bool(call.error) for call in ModelCall.objects.order_by("pk")] == [True, False]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("failure", "error", "cause"),
    [
        (status(401), ModelMisconfigured, "did not accept the key (HTTP 401)"),
        (status(403), ModelMisconfigured, "did not accept the key (HTTP 403)"),
        (status(404), ModelMisconfigured, "was not found"),
        (status(307, location="/elsewhere"), ModelMisconfigured, "was not found"),
        (status(429, "insufficient_quota"), ModelMisconfigured, "has no credit"),
        (status(429, "credit_balance_exhausted"), ModelMisconfigured, "has no credit"),
        (status(429, "enforced_spend_limit_reached"), ModelMisconfigured, "has no credit"),
        (
            status(
                400, "invalid_request_error", "Your credit balance is too low to access the API."
            ),
            ModelMisconfigured,
            "has no credit left (HTTP 400)",
        ),
        (status(400, "exceed_context_size_error"), UnusableAnswer, "cannot take a request"),
        (status(400), UnusableAnswer, "rejected the request (HTTP 400)"),
    ],
)
def test_a_lasting_failure_is_not_retried(either_model, failure, error, cause):
    either_model.default = failure

    with pytest.raises(error) as raised:
        complete()

    assert str(raised.value).startswith(cause)
    assert len(either_model.requests) == 1


@pytest.mark.parametrize(
    ("provider", "ending", "cause"),
    [
        ("openai", {"stop": "length"}, "cut short"),
        ("openai", {"stop": "content_filter"}, "declined"),
        ("openai", {"refusal": "I cannot help."}, "declined"),
        ("anthropic", {"stop": "max_tokens"}, "cut short"),
        ("anthropic", {"stop": "model_context_window_exceeded"}, "cut short"),
        ("anthropic", {"stop": "refusal"}, "declined"),
        ("anthropic", {"stop": "schema_enforcement_failed"}, "declined"),
    ],
)
def test_a_truncated_or_refused_answer_is_never_used(settings, provider, ending, cause):
    with FakeModel(provider) as model:
        model.configure(settings)
        model.script(Step('{"changes": []}', **ending), Step("Hi"))

        with pytest.raises(UnusableAnswer, match=cause):
            complete()
        assert ModelCall.objects.get().output_tokens == 20
        assert complete().text == "Hi"


def test_retries_back_off_and_end(either_model, waits, monkeypatch):
    monkeypatch.setattr(client, "FIRST_BACKOFF_SECONDS", 0.5)
    either_model.default = status(500)

    with pytest.raises(ModelDown, match="HTTP 500"):
        complete()

    assert (len(either_model.requests), waits) == (3, [0.5, 1])


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("7", 7), ("Mon, 01 Mar 2027 09:00:20 GMT", 20), ("soon", 0), ("-5", 0), ("inf", 0)],
)
def test_retry_after_is_honoured(model, waits, clock, header, seconds):
    model.script(status(429, retry_after=header))

    complete()

    assert waits == [pytest.approx(seconds, abs=3)]


def test_a_wait_longer_than_the_budget_becomes_a_pause(either_model, waits, clock):
    either_model.script(status(429, retry_after=600), Step("Hi"))

    for minutes in (0, 9):
        clock.shift(timedelta(minutes=minutes))
        with pytest.raises(ModelDown, match="is limiting calls"):
            complete()
    assert (len(either_model.requests), waits) == (1, [])

    clock.shift(timedelta(minutes=2))
    assert complete().text == "Hi"


@pytest.mark.parametrize("slow", [Step("Hi", delay_seconds=30), Step("Hi", seconds_a_byte=0.05)])
def test_a_silent_or_trickling_server_is_given_up_within_the_budget(model, settings, slow):
    settings.LLM_BUDGET_SECONDS = 0.3
    model.default = slow

    with pytest.raises(ModelDown, match="did not answer in time"):
        complete()

    assert ModelCall.objects.count() == 1


def test_a_dead_server_costs_its_retries_once_and_is_then_tried_once_a_minute(model, clock):
    def calls_after_failing():
        with pytest.raises(ModelDown, match="could not be reached"):
            complete()
        return ModelCall.objects.count()

    model.stop()
    assert [calls_after_failing(), calls_after_failing()] == [3, 3]
    clock.shift(timedelta(seconds=61))
    assert [calls_after_failing(), calls_after_failing()] == [4, 4]

    model.start()
    clock.shift(timedelta(seconds=61))
    model.script(Step("Back"), status(500), Step("Retried"))
    assert [complete().text, complete().text] == ["Back", "Retried"]


def test_the_cap_counts_retries_and_starts_again_next_day(model, settings, clock):
    settings.LLM_DAILY_CALLS = 2
    model.script(status(500))
    complete()

    with pytest.raises(CapReached):
        complete()
    assert len(model.requests) == 2

    clock.shift(timedelta(days=1))
    complete()
    assert list(ModelDay.objects.order_by("date").values_list("calls", flat=True)) == [2, 1]


@pytest.mark.postgres
@pytest.mark.django_db(transaction=True)
def test_workers_racing_for_the_last_calls_never_pass_the_cap(model, settings):
    settings.LLM_DAILY_CALLS = 5

    def is_answered(_):
        try:
            return bool(complete())
        except CapReached:
            return False
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as workers:
        answered = sum(workers.map(is_answered, range(16)))

    assert (answered, len(model.requests)) == (5, 5)


def test_old_traces_go_with_the_first_call_of_a_day(model):
    for days in (91, 89):
        ModelCall.objects.create(model=days, started_at=timezone.now() - timedelta(days=days))

    complete()

    assert [call.model for call in ModelCall.objects.all()] == ["fake-1", "89"]


def test_with_no_database_the_cap_and_the_pause_still_hold(
    model, settings, django_assert_num_queries
):
    settings.LLM_DAILY_CALLS = 1
    capped, paused = (configured_client(has_database=False) for _ in range(2))
    request = ("", [], answer_schema([]))
    model.script(Step("Hi"), status(401))

    with django_assert_num_queries(0):
        capped.complete(*request)
        for each, cause in [(capped, "daily limit"), (paused, "the key"), (paused, "the key")]:
            with pytest.raises(ModelError, match=cause):
                each.complete(*request)

    assert len(model.requests) == 2


@pytest.mark.parametrize(
    "echo",
    [
        status(401, message=f"Incorrect API key provided: {KEY}"),
        status(401, message=f"Incorrect API key provided: {KEY[:3]}{KEY[8:12]}******{KEY[-4:]}"),
        Step(status=400, body='{"error": "' + KEY.replace("/", "\\/") + '"}'),
        Step(status=500, body=f"<pre>Authorization: Bearer {KEY}</pre>"),
        Step(f"Your key is {KEY}"),
    ],
)
def test_an_echoed_key_reaches_no_log_trace_error_or_answer(either_model, caplog, echo):
    caplog.set_level(logging.DEBUG)
    either_model.default = echo

    try:
        outcome = complete()
    except ModelError as error:
        outcome = (error, error.__context__)

    kept = f"{outcome} {caplog.text} {list(ModelCall.objects.values())} {configured_client()}"
    assert "[key]" in kept
    assert KEY[8:12] not in kept
    assert KEY[-4:] not in kept


@pytest.mark.parametrize(
    ("setting", "value"),
    [("LLM_MODEL", ""), ("LLM_API_KEY", "sk-one\ntwo"), ("LLM_API_KEY", "“k”")],
)
def test_a_faulty_setting_is_named_and_costs_no_call(model, settings, setting, value):
    setattr(settings, setting, value)

    with pytest.raises(ModelMisconfigured, match=f"OPENCLOSE_{setting}"):
        complete()

    assert model.requests == []


def test_only_a_hosted_model_needs_a_key():
    assert Server("openai", "m").fault == "OPENCLOSE_LLM_API_KEY is not set"
    assert Server("openai", "m", "http://127.0.0.1:8080").fault == ""


@pytest.mark.parametrize(
    ("provider", "typed", "path"),
    [
        ("openai", "", "/v1/chat/completions"),
        ("openai", "/v1/", "/v1/chat/completions"),
        ("openai", "/v1/chat/completions", "/v1/chat/completions"),
        ("openai", "/gateway/v2", "/gateway/v2/chat/completions"),
        ("anthropic", "/", "/v1/messages"),
        ("anthropic", "/v1", "/v1/messages"),
        ("anthropic", "/v1/messages", "/v1/messages"),
    ],
)
def test_the_address_may_be_typed_in_any_usual_way(provider, typed, path):
    host = "http://127.0.0.1:8080"
    assert Server(provider, "m", host + typed).address == host + path
