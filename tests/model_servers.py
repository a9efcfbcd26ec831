"""Loopback servers that speak each provider's protocol.

    with OpenAIServer() as server, patch.dict(os.environ, server.env):
        server.say(Call("search", {"query": "Hormuz"}), "It is closed [1].", Reply(status=500))

A turn is text, a Call, a Reply, or a function of the request's JSON that gives one of them. When the queue is
empty, `server.default` answers. `server.chats` holds each request's JSON.
"""

import base64
import hashlib
import json
import random
import re
import struct
from collections import deque
from dataclasses import dataclass, field
from functools import cache

from tests.loopback import Loopback, Reply

KEY = "sk-loopback-7f3a9c"
INPUT_TOKENS, OUTPUT_TOKENS = 100, 20
EMBEDDING_LENGTH = 256


@dataclass
class Call:
    name: str
    arguments: dict = field(default_factory=dict)


def vector_of(text):
    """A bag of words, so that texts that share words are alike."""
    total = [0.0] * EMBEDDING_LENGTH
    for word in re.findall(r"\w+", text.lower()) or [text]:
        draw = random.Random(hashlib.sha256(word.encode()).digest())
        total = [value + draw.gauss(0, 1) for value in total]
    return total


def _json(body, status=200, **headers):
    return Reply(body, status, {"Content-Type": "application/json", **headers})


class ModelServer(Loopback):
    def __init__(self, default="I have nothing to say."):
        super().__init__()
        self.default, self.chats, self._turns = default, [], deque()

    def say(self, *turns):
        self._turns.extend(turns)

    def answer(self, request):
        body = json.loads(request.body or "{}")
        if special := self.intercept(request, body):
            return special
        self.chats.append(body)
        turn = self._turns.popleft() if self._turns else self.default
        turn = turn(body) if callable(turn) else turn
        return turn if isinstance(turn, Reply) else self.speak(request, body, turn)

    def intercept(self, request, body):
        """The reply to anything but a valid chat."""

    @property
    def call_id(self):
        return f"call_{len(self.chats)}"


class OpenAIServer(ModelServer):
    @property
    def env(self):
        return {"SAGE_MODEL": "openai:tiny", "SAGE_OPENAI_URL": f"{self.url}/v1", "SAGE_OPENAI_API_KEY": KEY}

    def intercept(self, request, body):
        if request.path == "/v1/embeddings":
            packed = [struct.pack(f"<{EMBEDDING_LENGTH}f", *vector_of(text)) for text in body["input"]]
            data = [{"index": n, "embedding": base64.b64encode(v).decode()} for n, v in enumerate(packed)]
            usage = {"prompt_tokens": len(data), "total_tokens": len(data)}
            return _json({"object": "list", "model": body["model"], "data": data, "usage": usage})
        return None if request.path == "/v1/chat/completions" else Reply("not found", 404)

    def speak(self, request, body, turn):
        usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
        usage["total_tokens"] = INPUT_TOKENS + OUTPUT_TOKENS
        head = {"id": "chat-1", "created": 1, "model": body["model"]}
        if isinstance(turn, Call):
            function = {"name": turn.name, "arguments": json.dumps(turn.arguments)}
            message = {
                "tool_calls": [{"index": 0, "id": self.call_id, "type": "function", "function": function}]
            }
            finish = "tool_calls"
        else:
            message, finish = {"content": turn}, "stop"
        choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": finish}
        return _json({**head, "object": "chat.completion", "choices": [choice], "usage": usage})


class AnthropicServer(ModelServer):
    @property
    def env(self):
        model = "anthropic:claude-haiku-4-5"
        return {"SAGE_MODEL": model, "SAGE_ANTHROPIC_URL": self.url, "SAGE_ANTHROPIC_API_KEY": KEY}

    def intercept(self, request, body):
        return None if request.path == "/v1/messages" else Reply("not found", 404)

    def speak(self, request, body, turn):
        usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
        head = {"id": "msg_1", "type": "message", "role": "assistant", "model": body["model"], "usage": usage}
        if isinstance(turn, Call):
            block = {"type": "tool_use", "id": self.call_id, "name": turn.name, "input": turn.arguments}
            stop = "tool_use"
        else:
            block, stop = {"type": "text", "text": turn}, "end_turn"
        return _json({**head, "content": [block], "stop_reason": stop})


class GoogleServer(ModelServer):
    @property
    def env(self):
        return {
            "SAGE_MODEL": "google:gemini-flash-latest",
            "SAGE_GOOGLE_URL": self.url,
            "SAGE_GOOGLE_API_KEY": KEY,
        }

    def intercept(self, request, body):
        known = re.fullmatch(r"/v1beta/models/[\w.-]+:generateContent", request.path)
        return None if known else Reply("not found", 404)

    def speak(self, request, body, turn):
        is_call = isinstance(turn, Call)
        part = {"functionCall": {"name": turn.name, "args": turn.arguments}} if is_call else {"text": turn}
        usage = {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS}
        head = {"modelVersion": "gemini-flash-latest", "usageMetadata": usage}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        return _json({**head, "candidates": [candidate]})


@cache
def _bedrock_service():
    import botocore.session

    return botocore.session.get_session().get_service_model("bedrock-runtime")


def _unenforced(value, shape):
    """What botocore's validator leaves to the service: enums, patterns and upper limits."""
    rules = shape.metadata
    if shape.type_name == "structure" and not shape.is_document_type:
        for name in value.keys() & shape.members.keys():
            yield from _unenforced(value[name], shape.members[name])
    elif shape.type_name == "list":
        yield from (fault for item in value for fault in _unenforced(item, shape.member))
    elif "enum" in rules and value not in rules["enum"]:
        yield f"{value!r} is no {shape.name}"
    elif "pattern" in rules and not re.fullmatch(rules["pattern"], value):
        yield f"{value!r} does not match {shape.name}"
    elif "max" in rules and (value if isinstance(value, int | float) else len(value)) > rules["max"]:
        yield f"{shape.name} is over {rules['max']}"


def shape_faults(value, shape):
    from botocore.validate import ParamValidator

    report = ParamValidator().validate(value, shape)
    return [report.generate_report()] if report.has_errors() else list(_unenforced(value, shape))


def bedrock_error(name, message="refused"):
    status = _bedrock_service().shape_for(name).metadata["error"]["httpStatusCode"]
    return _json({"message": message}, status, **{"x-amzn-ErrorType": name})


class BedrockServer(ModelServer):
    """Holds requests and its own replies to botocore's service model. A fault fails the `with` block."""

    def __init__(self, *args):
        super().__init__(*args)
        self.faults = []

    def __exit__(self, *details):
        super().__exit__(*details)
        assert not self.faults

    @property
    def env(self):
        aws = {"AWS_REGION": "us-east-1", "AWS_ACCESS_KEY_ID": "LOOPBACK", "AWS_SECRET_ACCESS_KEY": KEY}
        return {"SAGE_MODEL": "bedrock", "SAGE_BEDROCK_URL": self.url, **aws}

    def _route(self, request):
        for name in ("Converse", "InvokeModel"):
            operation = _bedrock_service().operation_model(name)
            if found := re.fullmatch(operation.http["requestUri"].replace("{modelId}", "(.+)"), request.path):
                return operation, found[1]
        return None, None

    def intercept(self, request, body):
        operation, model_id = self._route(request)
        if not operation:
            return bedrock_error("ResourceNotFoundException")
        if "/bedrock/aws4_request" not in request.headers.get("Authorization", ""):
            return bedrock_error("AccessDeniedException")
        invoked = operation.name == "InvokeModel"
        given = {"modelId": model_id, **({"body": request.body} if invoked else body)}
        if faults := shape_faults(given, operation.input_shape):
            self.faults += faults
            return bedrock_error("ValidationException", faults[0])
        if invoked:
            titan = {"embedding": vector_of(body["inputText"]), "inputTextTokenCount": 1}
            return _json(titan, **{"x-amzn-bedrock-input-token-count": 1})
        return None

    def speak(self, request, body, turn):
        operation, _ = self._route(request)
        usage = {"inputTokens": INPUT_TOKENS, "outputTokens": OUTPUT_TOKENS}
        costs = {"usage": usage | {"totalTokens": INPUT_TOKENS + OUTPUT_TOKENS}, "metrics": {"latencyMs": 1}}
        if isinstance(turn, Call):
            tool = {"toolUseId": self.call_id, "name": turn.name}
            block, stop = {"toolUse": tool | {"input": turn.arguments}}, "tool_use"
        else:
            block, stop = {"text": turn}, "end_turn"
        reply = {"output": {"message": {"role": "assistant", "content": [block]}}, "stopReason": stop}
        self.faults += shape_faults(reply | costs, operation.output_shape)
        return _json(reply | costs)
