"""A scripted model behind OpenAI's chat completions and Responses protocols, on loopback."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    text: str | None = None
    calls: list = field(default_factory=list)  # (name, arguments) pairs
    usage: tuple | None = (100, 10)
    status: int = 200
    finish_reason: str | None = None


class ModelServer:
    """Answers with `script`: a list of replies, or a function from the request to a reply."""

    def __init__(self):
        self.script = []
        self.requests = []
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            number = len(self.requests)
        if callable(self.script):
            reply = self.script(request)
        elif number <= len(self.script):
            reply = self.script[number - 1]
        else:
            reply = Reply("the script has run out", status=400)
        return number, Reply(reply) if isinstance(reply, str) else reply


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self._send(
            json.dumps({"data": [{"id": "scripted"}]}), 200 if self.path == "/v1/models" else 404
        )

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        number, reply = self.server.model.answer(request)
        if reply.status != 200:
            self._send(json.dumps({"error": {"message": reply.text}}), status=reply.status)
            return
        if self.path.endswith("/responses"):
            self._respond(request, _response(request, number, reply))
            return
        head = {"id": f"reply-{number}", "created": 1_700_000_000, "model": request["model"]}
        calls = [
            {
                "index": index,
                "id": f"call_{number}_{index}",
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(arguments)},
            }
            for index, (name, arguments) in enumerate(reply.calls)
        ]
        finish = reply.finish_reason or ("tool_calls" if calls else "stop")
        usage = reply.usage and {
            "prompt_tokens": reply.usage[0],
            "completion_tokens": reply.usage[1],
            "total_tokens": sum(reply.usage),
        }
        if request.get("stream"):
            self._stream(head, reply.text or "", calls, finish, usage)
            return
        message = {"role": "assistant", "content": reply.text, "tool_calls": calls or None}
        choices = [{"index": 0, "message": message, "finish_reason": finish}]
        self._send(
            json.dumps({**head, "object": "chat.completion", "choices": choices, "usage": usage})
        )

    def _stream(self, head, text, calls, finish, usage):
        deltas = [{"content": text[start : start + 8]} for start in range(0, len(text), 8)]
        deltas = [{"role": "assistant"}, *deltas, *({"tool_calls": [call]} for call in calls)]
        chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
        chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]})
        if usage:
            chunks.append({"choices": [], "usage": usage})
        events = [json.dumps({**head, "object": "chat.completion.chunk", **c}) for c in chunks]
        body = "".join(f"data: {event}\n\n" for event in [*events, "[DONE]"])
        self._send(body, content_type="text/event-stream")

    def _respond(self, request, response):
        if not request.get("stream"):
            self._send(json.dumps(response))
            return
        body = "".join(
            f"event: response.{kind}\n"
            f"data: {json.dumps({'type': f'response.{kind}', 'sequence_number': n, **fields})}\n\n"
            for n, (kind, fields) in enumerate(_response_events(response))
        )
        self._send(body, content_type="text/event-stream")

    def _send(self, body, status=200, content_type="application/json"):
        payload = body.encode()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)


def _response(request, number, reply):
    text = {"type": "output_text", "text": reply.text, "annotations": []}
    said = {"type": "message", "id": f"msg_{number}", "role": "assistant", "content": [text]}
    calls = [
        {
            "type": "function_call",
            "id": f"fc_{number}_{index}",
            "call_id": f"call_{number}_{index}",
            "name": name,
            "arguments": json.dumps(arguments),
        }
        for index, (name, arguments) in enumerate(reply.calls)
    ]
    items = [said, *calls] if reply.text else calls
    usage = reply.usage and {
        "input_tokens": reply.usage[0],
        "output_tokens": reply.usage[1],
        "total_tokens": sum(reply.usage),
        "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
        "output_tokens_details": {"reasoning_tokens": 0},
    }
    return {
        "id": f"resp_{number}",
        "object": "response",
        "created_at": 1_700_000_000,
        "status": "completed",
        "model": request["model"],
        "instructions": request.get("instructions"),
        "tools": request.get("tools", []),
        "tool_choice": "auto",
        "parallel_tool_calls": True,
        "output": [{**item, "status": "completed"} for item in items],
        "usage": usage,
    }


def _response_events(response):
    yield (
        "created",
        {"response": {**response, "status": "in_progress", "output": [], "usage": None}},
    )
    for index, item in enumerate(response["output"]):
        place = {"output_index": index, "item_id": item["id"]}
        if item["type"] == "message":
            part, place = item["content"][0], {**place, "content_index": 0}
            yield "output_item.added", {**place, "item": {**item, "content": []}}
            yield "content_part.added", {**place, "part": {**part, "text": ""}}
            yield "output_text.delta", {**place, "delta": part["text"], "logprobs": []}
        else:
            yield "output_item.added", {**place, "item": {**item, "arguments": ""}}
            yield "function_call_arguments.delta", {**place, "delta": item["arguments"]}
        yield "output_item.done", {**place, "item": item}
    yield "completed", {"response": response}
