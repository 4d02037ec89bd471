"""A small ticket API on loopback with a rate limit, for orchestration.py to work against."""

import json
import random
import time
from collections import deque
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

TICKETS, REQUESTS_A_SECOND = 240, 100
TOPICS = ["billing", "delivery", "login", "refund"]
recent = deque(maxlen=REQUESTS_A_SECOND)


def ticket(number):
    chance = random.Random(number)
    return {"id": number, "topic": chance.choice(TOPICS), "hours_open": chance.randint(1, 72)}


class Tickets(BaseHTTPRequestHandler):
    def do_GET(self):
        if len(recent) == recent.maxlen and recent[0] > time.monotonic() - 1:
            self.send_response(429)
            self.send_header("Retry-After", "1")
            self.end_headers()
            return
        recent.append(time.monotonic())
        number = self.path.rpartition("/")[2]
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(ticket(int(number)) if number else list(range(TICKETS))).encode())

    def log_message(self, *_):
        pass


def serve():
    """Start the server in a thread, and return its address."""
    server = HTTPServer(("127.0.0.1", 0), Tickets)
    Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"
