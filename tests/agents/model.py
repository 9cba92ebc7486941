"""A scripted model server that speaks enough of three APIs for the real clients."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Write(NamedTuple):
    path: str
    content: str


class Tool(NamedTuple):
    name: str
    arguments: dict


class Answer(NamedTuple):
    fields: dict


class Status(NamedTuple):
    code: int


class Model:
    """Gives the next reply of its script to each request. A string is prose."""

    def __init__(self):
        self.script, self.requests = [], []
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                status, kind, text = model.respond(self.path, body)
                self.send_response(status)
                self.send_header("Content-Type", kind)
                self.end_headers()
                self.wfile.write(text.encode())

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    def heard(self, index):
        return json.dumps(self.requests[index], ensure_ascii=False)

    def respond(self, path, body):
        route = path.partition("?")[0]
        speak = next((speak for end, speak in APIS.items() if route.endswith(end)), None)
        if not speak:
            return 404, "application/json", "{}"
        self.requests.append({**body, "path": route})
        reply = self.script.pop(0) if self.script else Status(400)
        if callable(reply):
            reply = reply(self.heard(-1))
        if isinstance(reply, Status):
            error = {"type": "error", "code": reply.code, "message": f"scripted {reply.code}"}
            return reply.code, "application/json", json.dumps({"type": "error", "error": error})
        events = speak(reply, f"n{len(self.requests)}", body)
        lines = (
            (f"event: {event['type']}\n" if "type" in event else "")
            + f"data: {json.dumps(event)}\n\n"
            for event in events
        )
        return 200, "text/event-stream", "".join(lines)


def messages(reply, number, body):
    match reply:
        case Write(path, content):
            reply = Tool("Write", {"file_path": path, "content": content})
        case Answer(fields):
            reply = Tool("StructuredOutput", fields)
    if isinstance(reply, Tool):
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": reply.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "content": []}
    usage = {"input_tokens": 100, "output_tokens": 0}
    stop = {"stop_reason": "tool_use" if isinstance(reply, Tool) else "end_turn"}
    return [
        {"type": "message_start", "message": {**message, "model": body["model"], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": {"output_tokens": 10}},
        {"type": "message_stop"},
    ]


def responses(reply, number, body):
    if isinstance(reply, Write):
        added = "".join(f"+{line}\n" for line in reply.content.splitlines())
        patch = f"*** Begin Patch\n*** Add File: {reply.path}\n{added}*** End Patch\n"
        reply = Tool("apply_patch", patch)
    if isinstance(reply, Tool):
        source = f"text(await tools.{reply.name}({json.dumps(reply.arguments)}))"
        item = {"type": "custom_tool_call", "call_id": number, "name": "exec", "input": source}
    else:
        if isinstance(reply, Answer):
            # As strict output does, name every field.
            asked = body["text"]["format"]["schema"]["properties"]
            reply = json.dumps(dict.fromkeys(asked) | reply.fields)
        content = [{"type": "output_text", "text": reply}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{number}", "content": content}
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    return [
        {"type": "response.created", "response": {"id": number}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": number, "usage": usage}},
    ]


def generate_content(reply, number, body):
    match reply:
        case Write(path, content):
            reply = Tool("write_file", {"file_path": path, "content": content})
        case Answer(fields):
            reply = f"Here it is.\n```json\n{json.dumps(fields, indent=1)}\n```"
    if isinstance(reply, Tool):
        part = {"functionCall": {"name": reply.name, "args": reply.arguments}}
    else:
        part = {"text": reply}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110}
    return [{"candidates": [candidate], "usageMetadata": usage}]


APIS = {
    "/v1/messages": messages,
    "/v1/responses": responses,
    ":streamGenerateContent": generate_content,
}
