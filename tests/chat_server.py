"""A chat completions server on loopback, whose answers a test decides."""

import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

STATEMENT = re.compile(r"([A-Z][\w-]*(?: [A-Z][\w-]*)*) (supplies|employs) ([A-Z][\w-]*(?: [A-Z][\w-]*)*)\.")


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict
    time: float

    @property
    def passage(self):
        return self.body["messages"][1]["content"]


class Response(NamedTuple):
    status: int
    body: object
    headers: tuple = ()


def completion(content, finish_reason="stop", tokens=(1000, 100)):
    """Return a successful response. Content that is no string is sent as JSON."""
    text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    usage = {"prompt_tokens": tokens[0], "completion_tokens": tokens[1]}
    return Response(200, {"object": "chat.completion", "choices": [choice], "usage": usage})


def refusal(status, message, headers=(), code=None):
    return Response(status, {"error": {"message": message, "code": code}}, headers)


def claim(subject, predicate, object, quote, asserted=True):
    return {
        "quote": quote,
        "subject": subject,
        "predicate": predicate,
        "object": object,
        "asserted": asserted,
    }


def answer(entities, *claims):
    """Return what a model says, given the type of each name."""
    return {"entities": [{"name": name, "type": type} for name, type in entities.items()], "claims": claims}


def faithful(request):
    """Report each sentence of the form "A supplies B." in the passage."""
    found = list(STATEMENT.finditer(request.passage))
    entities = {name: "Organization" for match in found for name in (match[1], match[3])}
    return answer(entities, *(claim(*match.groups(), match[0]) for match in found))


class ChatServer:
    """`answer(request)` returns a `Response`, the content of a completion, or None to drop the connection."""

    def __init__(self, answer=faithful):
        self.answer, self.requests = answer, []
        outer = self

        class Exchange(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                request = Request(self.path, dict(self.headers), body, time.monotonic())
                outer.requests.append(request)
                if (response := outer.answer(request)) is not None:
                    self.send(response if isinstance(response, Response) else completion(response))

            def send(self, response):
                data = (
                    response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
                )
                self.send_response(response.status)
                for header in [("Content-Length", len(data)), *dict(response.headers).items()]:
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(data)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Exchange)
        self._server.handle_error = lambda *_: None  # a client that a test killed
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
