"""A chat-completions server on the loopback interface, which misbehaves to order."""

import contextlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

USAGE = {"prompt_tokens": 100, "completion_tokens": 20}


def raw(status, body="", **headers):
    def respond(call):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        call.send_response(status)
        for name, value in {"Content_Length": len(data), **headers}.items():
            call.send_header(name.replace("_", "-"), str(value))
        call.end_headers()
        call.wfile.write(data)

    return respond


def says(content, finish="stop", usage=USAGE, **message):
    return raw(
        200,
        {"choices": [{"message": {"content": content, **message}, "finish_reason": finish}], "usage": usage},
    )


def rules(winner, reason="Because.", **options):
    return says(json.dumps({"reason": reason, "winner": winner}), **options)


def parts(request):
    tagged = re.findall(r"<(\w+)-(\w{8})>\n(.*?)\n</\1-\2>", request["messages"][-1]["content"], re.DOTALL)
    return {tag: text for tag, _, text in tagged}


def honest(call, **options):
    """As a judge it prefers the longer text. As a performer it repeats what it was told."""
    if "response_format" in call.body:
        texts = parts(call.body)
        rules("first" if len(texts["first"]) > len(texts["second"]) else "second", **options)(call)
    else:
        says(" ".join([call.body["model"], *(m["content"] for m in call.body["messages"])]), **options)(call)


def silent(call):
    call.rfile.read(1)  # returns when the client hangs up
    call.server.hung_up.set()


def drips(call):
    raw(200, Content_Length=10**6)(call)
    try:
        while not call.server.closing.wait(0.01):
            call.wfile.write(b" ")
    finally:
        call.server.hung_up.set()


class _Call(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.calls.append(self)
        with contextlib.suppress(ConnectionError):
            (self.server.script.pop(0) if self.server.script else self.server.respond)(self)

    def log_message(self, *_):
        pass


class ChatServer(ThreadingHTTPServer):
    """Plays `script` one call at a time, and then answers with `respond`."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Call)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.calls, self.script, self.respond = [], [], honest
        self.closing, self.hung_up = threading.Event(), threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def server_close(self):
        self.closing.set()
        self.shutdown()
        super().server_close()
