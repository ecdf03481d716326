"""A Messages API on loopback, for the real SDK and its real CLI to talk to."""

import json
import re
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from typing import Any

from eval.fakes.server import LoopbackServer, respond

_SENTENCE = re.compile(r"^\[(s\d+)\] (.*(?:\n    .*)*)", re.MULTILINE)


def count_tokens(value: object) -> int:
    """Four characters a token: a stand-in for a tokenizer, and the same for every tool."""
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":"))) // 4


@dataclass(frozen=True)
class ModelRequest:
    """One call to the model, as the server received it."""

    body: dict[str, Any]
    headers: dict[str, str]

    @property
    def tokens(self) -> int:
        return sum(
            count_tokens(self.body.get(part, "")) for part in ("system", "tools", "messages")
        )

    @property
    def tools(self) -> list[str]:
        return [tool["name"].rpartition("__")[2] for tool in self.body.get("tools", [])]

    @property
    def step(self) -> int:
        """1 for the first call of a run."""
        return 1 + sum(message["role"] == "assistant" for message in self.body["messages"])

    @property
    def prompt(self) -> str:
        return _text(self.body["messages"][0]["content"])

    @property
    def question(self) -> str:
        asked = re.search(r"^<question>\n(.*?)\n</question>", self.prompt, re.DOTALL | re.MULTILINE)
        return asked[1] if asked else ""

    @property
    def columns(self) -> list[str]:
        """Those of the table's row that is asked for."""
        return re.findall(r"^- (.*)", self.prompt.rpartition("\nColumns:\n")[2], re.MULTILINE)

    @property
    def calls(self) -> list["Call"]:
        """The tool calls made so far."""
        uses = self._blocks("tool_use")
        return [Call(use["name"].rpartition("__")[2], use["input"]) for use in uses]

    @property
    def results(self) -> list[str]:
        return [_text(result["content"]) for result in self._blocks("tool_result")]

    @property
    def errors(self) -> list[str]:
        return [_text(r["content"]) for r in self._blocks("tool_result") if r.get("is_error")]

    @property
    def evidence(self) -> dict[str, str]:
        """Every numbered sentence shown so far, by id."""
        return dict(_SENTENCE.findall("\n".join([self.prompt, *self.results])))

    def ids(self, phrase: str) -> list[str]:
        """The sentences shown so far that hold the phrase."""
        return [id for id, text in self.evidence.items() if phrase.casefold() in text.casefold()]

    def _blocks(self, type: str) -> list[dict[str, Any]]:
        contents = [message["content"] for message in self.body["messages"]]
        return [b for c in contents if isinstance(c, list) for b in c if b["type"] == type]


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Failure:
    """An HTTP error in place of a reply."""

    status: int
    message: str = "scripted failure"


@dataclass(frozen=True)
class Stall:
    """A reply that starts, and then sends nothing more."""


@dataclass(frozen=True)
class Refusal:
    """A reply that the provider's safety filter has stopped."""


Reply = str | Call | Sequence[str | Call] | Failure | Stall | Refusal
Script = Callable[[ModelRequest], Reply]


def call(tool: str, **arguments: Any) -> Call:
    return Call(tool, arguments)


class LoopbackModel(LoopbackServer):
    """Answers each request with what `script` makes of it, and bills by the request's size."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self.context: int | None = (
            None  # tokens; past it, it drops the rest silently, as Ollama does
        )
        self.cached_tokens = 0  # billed on top, as read from the cache
        self.requests: list[ModelRequest] = []
        self._closing = threading.Event()

    def __exit__(self, *exception: object) -> None:
        self._closing.set()
        super().__exit__(*exception)

    @property
    def settings(self) -> dict[str, str]:
        return {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": "scripted-model-key"}

    def handle(self, request: BaseHTTPRequestHandler) -> None:
        if request.command != "POST" or request.path.split("?")[0] != "/v1/messages":
            respond(request, 404, b"{}", "application/json")
            return
        body = json.loads(request.rfile.read(int(request.headers["Content-Length"])))
        received = ModelRequest(
            body, {name.lower(): value for name, value in request.headers.items()}
        )
        self.requests.append(received)
        reply = self.script(received)
        if isinstance(reply, Failure):
            error = {"type": "error", "error": {"type": "api_error", "message": reply.message}}
            respond(request, reply.status, json.dumps(error).encode(), "application/json")
        elif isinstance(reply, Stall):
            start = _event(next(_stream(_message(received, []))))
            respond(request, 200, start, "text/event-stream", {"Content-Length": "100000"})
            self._closing.wait()
        else:
            message: dict[str, Any]
            if isinstance(reply, Refusal):
                message = _message(received, []) | {"stop_reason": "refusal"}
            else:
                message = _message(received, [reply] if isinstance(reply, str | Call) else reply)
            message["usage"]["input_tokens"] = min(received.tokens, self.context or received.tokens)
            message["usage"]["cache_read_input_tokens"] = self.cached_tokens
            if body.get("stream"):
                respond(request, 200, b"".join(map(_event, _stream(message))), "text/event-stream")
            else:
                respond(request, 200, json.dumps(message).encode(), "application/json")


def _message(request: ModelRequest, parts: Sequence[str | Call]) -> dict[str, Any]:
    content: list[dict[str, Any]] = []
    names = dict(zip(request.tools, request.body.get("tools", []), strict=True))
    for part in parts:
        if isinstance(part, str):
            content.append({"type": "text", "text": part})
        else:
            name = names[part.tool]["name"] if part.tool in names else part.tool
            id = f"toolu_{uuid.uuid4().hex[:24]}"
            content.append({"type": "tool_use", "id": id, "name": name, "input": part.arguments})
    return {
        "id": f"msg_{uuid.uuid4().hex[:24]}",
        "type": "message",
        "role": "assistant",
        "model": request.body["model"],
        "content": content,
        "stop_reason": "tool_use" if any(isinstance(p, Call) for p in parts) else "end_turn",
        "usage": {"input_tokens": request.tokens, "output_tokens": count_tokens(content)},
    }


def _stream(message: dict[str, Any]) -> Iterator[dict[str, Any]]:
    usage = message["usage"]
    opening = {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 1}}
    yield {"type": "message_start", "message": message | opening}
    empty: dict[str, Any]
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            arguments = json.dumps(block["input"])
            empty, delta = {"input": {}}, {"type": "input_json_delta", "partial_json": arguments}
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    closing = {"stop_reason": message["stop_reason"]}
    yield {"type": "message_delta", "delta": closing, "usage": usage}
    yield {"type": "message_stop"}


def _event(data: dict[str, Any]) -> bytes:
    return f"event: {data['type']}\ndata: {json.dumps(data)}\n\n".encode()


def _text(content: str | list[dict[str, Any]]) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(block.get("text", "") for block in content)
