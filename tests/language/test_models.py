"""Each provider's real client, against a loopback server."""

import asyncio
import json
import subprocess
import sys
import traceback

import pytest
from pydantic_ai import Agent

from sage_core.contracts.days import now
from sage_core.contracts.errors import BadInput
from sage_core.knowledge.language.budget import Budget
from sage_core.knowledge.language.models import model_for
from sage_core.knowledge.language.settings import LanguageSettings, ModelRefused, ModelUnavailable
from tests.loopback import Reply
from tests.model_servers import (
    INPUT_TOKENS,
    KEY,
    OUTPUT_TOKENS,
    AnthropicServer,
    BedrockServer,
    Call,
    GoogleServer,
    OpenAIServer,
    bedrock_error,
)

SERVERS = [BedrockServer, OpenAIServer, AnthropicServer, GoogleServer]
A_CALL = INPUT_TOKENS + OUTPUT_TOKENS


def flow_share(corridor: str) -> str:
    """Traffic over normal."""
    return f"{corridor}: 4%"


def ask(home, role="answer"):
    async def run():
        async with Agent(model_for(home, role), tools=[flow_share], instructions="Be brief.") as agent:
            return (await agent.run("How is Hormuz?")).output

    return asyncio.run(run())


def spent(home):
    return Budget(home, 0).spent(now().date())


@pytest.mark.parametrize("kind", SERVERS)
def test_an_agent_calls_a_tool_and_is_charged_what_the_server_counted(home, serve, kind):
    server = serve(kind)
    server.say(Call("flow_share", {"corridor": "Hormuz"}), "Traffic is at 4% of normal.")
    assert ask(home) == "Traffic is at 4% of normal."
    assert "Hormuz: 4%" in json.dumps(server.chats[1])
    assert spent(home) == 2 * A_CALL


@pytest.mark.parametrize("kind", SERVERS)
def test_a_passing_fault_is_retried(home, serve, kind):
    server = serve(kind, SAGE_MODEL_RETRIES="1")
    server.say(Reply({"error": {"code": 503}}, 503, {"retry-after-ms": 1}), "Back.")
    assert ask(home) == "Back."
    assert len(server.chats) == 2


@pytest.mark.parametrize("kind", SERVERS)
def test_a_failure_costs_nothing_and_does_not_repeat_the_key(home, serve, kind):
    server = serve(kind)
    server.say(Reply({"message": f"bad key {KEY}", "error": {"message": f"bad key {KEY}"}}, 403))
    with pytest.raises(ModelUnavailable, match="HTTP 403") as failure:
        ask(home)
    assert KEY not in "".join(traceback.format_exception(failure.value))
    assert (len(server.chats), spent(home)) == (1, 0)


@pytest.mark.parametrize("reply", [Reply("<html>a portal</html>"), Reply({}), Reply("x" * 99, cut=True)])
@pytest.mark.parametrize("kind", SERVERS)
def test_a_reply_that_is_not_the_protocols_is_an_outage(home, serve, kind, reply):
    serve(kind).default = reply
    with pytest.raises(ModelUnavailable):
        ask(home)


@pytest.mark.parametrize("kind", SERVERS)
def test_a_silent_server_is_given_up_on(home, serve, kind):
    serve(kind, SAGE_MODEL_TIMEOUT_S="0.2").default = Reply(stall=600)
    with pytest.raises(ModelUnavailable):
        ask(home)


def test_the_next_model_answers_when_the_first_cannot(home, serve):
    first, second = serve(BedrockServer), serve(OpenAIServer, SAGE_MODEL="bedrock, openai:tiny")
    first.default = bedrock_error("ThrottlingException")
    second.say("From the second.", Reply(status=500))
    assert ask(home) == "From the second."
    with pytest.raises(ModelUnavailable, match="HTTP 429, then HTTP 500"):
        ask(home)


def test_a_request_that_is_turned_down_is_no_outage(home, serve):
    serve(BedrockServer).say(bedrock_error("ValidationException"))
    with pytest.raises(ModelRefused):
        ask(home)


@pytest.mark.parametrize(
    ("region", "role", "model_id"),
    [
        ("us-east-1", "extract", "us.amazon.nova-micro-v1:0"),
        ("eu-west-1", "synthesise", "eu.amazon.nova-pro-v1:0"),
        ("ap-south-1", "answer", "apac.amazon.nova-pro-v1:0"),
    ],
)
def test_bedrock_has_a_nova_for_each_role(home, serve, region, role, model_id):
    server = serve(BedrockServer, AWS_REGION=region)
    ask(home, role)
    assert server.requests[0].path == f"/model/{model_id}/converse"


def test_bedrock_without_credentials_is_unavailable(home, serve, monkeypatch):
    serve(BedrockServer)
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    with pytest.raises(ModelUnavailable):
        ask(home)


@pytest.mark.parametrize(
    "message",
    [{"role": "narrator", "content": [{"text": "x"}]}, {"role": "user"}, {"role": "user", "content": [{}]}],
)
def test_the_bedrock_server_refuses_what_the_service_model_does(message):
    import httpx

    with pytest.raises(AssertionError), BedrockServer() as server:
        signed = {"Authorization": "/bedrock/aws4_request"}
        reply = httpx.post(f"{server.url}/model/a.b/converse", json={"messages": [message]}, headers=signed)
    assert reply.status_code == 400


def test_a_stray_key_is_no_consent_and_goes_to_no_other_server(home, serve, monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GOOGLE_API_KEY", "AWS_ACCESS_KEY_ID"):
        monkeypatch.setenv(name, "stray")
    assert [model_for(home, role) for role in ("extract", "synthesise", "answer")] == [None] * 3
    server = serve(OpenAIServer, SAGE_OPENAI_API_KEY="")
    ask(home)
    assert "stray" not in str(server.requests[0].headers)


def test_a_role_can_have_its_own_model_or_none(home, serve, monkeypatch):
    server = serve(OpenAIServer, SAGE_ANSWER_MODEL="ollama:llama3.2:3b", SAGE_EXTRACT_MODEL="none")
    monkeypatch.setenv("SAGE_OLLAMA_URL", f"{server.url}/v1")
    ask(home)
    assert server.chats[0]["model"] == "llama3.2:3b"
    assert model_for(home, "extract") is None
    assert LanguageSettings.read().choices("embed") == []


def test_offline_only_a_model_on_this_machine_is_chosen(monkeypatch):
    settings = LanguageSettings(model="openai:a,ollama:b", openai_url="https://models.invalid/v1")
    assert [choice.name for choice in settings.choices("answer")] == ["a", "b"]
    assert [choice.name for choice in settings.choices("answer", offline=True)] == ["b"]
    monkeypatch.setenv("SAGE_OFFLINE", "1")
    with pytest.raises(ModelUnavailable, match="offline"):
        settings.model_copy(update={"model": "openai:a"}).choices("answer")


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        ({"SAGE_MODEL": "gpt"}, "PROVIDER:MODEL"),
        ({"SAGE_MODEL": "openai:"}, "PROVIDER:MODEL"),
        ({"SAGE_MODEL": "anthropic:x", "SAGE_ANTHROPIC_URL": ""}, "SAGE_ANTHROPIC_API_KEY"),
        ({"SAGE_MODEL": "ollama:x", "SAGE_OLLAMA_URL": "localhost:11434"}, "http://"),
        ({"SAGE_MODEL": "ollama:x", "SAGE_OLLAMA_URL": "http://[::1/v1"}, "a host"),
        ({"SAGE_MODEL": "bedrock"}, "AWS_REGION"),
        ({"SAGE_MODEL": "bedrock", "SAGE_MODEL_DAILY_TOKENS": "lots"}, "SAGE_MODEL_DAILY_TOKENS"),
    ],
)
def test_a_wrong_setting_is_named(home, monkeypatch, env, cause):
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(BadInput, match=cause):
        model_for(home, "answer")


def test_a_request_that_could_pass_the_budget_is_not_sent(home, serve):
    server = serve(OpenAIServer, SAGE_MODEL_DAILY_TOKENS="2000")
    with pytest.raises(ModelUnavailable, match="budget is spent"):
        for _ in range(100):
            ask(home)
    assert 0 < len(server.chats) * A_CALL == spent(home) <= 2000


_SPEND = """
import sys
from pathlib import Path
from sage_core.contracts.home import Home
from sage_core.knowledge.language.budget import Budget
from sage_core.knowledge.language.settings import ModelUnavailable
budget, granted = Budget(Home.open(Path(sys.argv[1])), 1000), 0
try:
    while True:
        with budget.reserve(10) as spending:
            spending.tokens, granted = 10, granted + 1
except ModelUnavailable:
    print(granted)
"""


def test_the_budget_holds_across_processes(home):
    command = [sys.executable, "-c", _SPEND, home.root]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3)]
    assert sum(int(process.communicate()[0]) for process in processes) == 100
