"""Servers on this computer: what they share, and a file host that drops connections."""

import hashlib
import re
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


class Server(ThreadingHTTPServer):
    """Calls `answer(request)` for each request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Request)
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,)).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Request(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.answer(self)

    do_POST = do_GET  # noqa: N815

    def reply(self, status, body=b"", headers=(), *, drop_after=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[:drop_after])

    def log_message(self, *_):
        pass


class FileHost(Server):
    """Serves `content` at any path. `/moved/…` redirects, as Zenodo's older addresses do."""

    def __init__(self):
        super().__init__()
        self.content, self.headers = b"", {}
        self.drop_after = None
        self.takes_ranges = True
        self.statuses = []
        """Given in place of the next answers. None lets one through."""
        self.starts, self.agents = [], set()

    def answer(self, request):
        self.agents.add(request.headers["User-Agent"])
        if request.path.startswith("/moved"):
            return request.reply(302, headers={"Location": request.path.removeprefix("/moved")})
        if self.statuses and (status := self.statuses.pop(0)):
            return request.reply(status)
        size, tag = len(self.content), f'"{hashlib.sha1(self.content).hexdigest()}"'
        status, start, headers = 200, 0, {"ETag": tag, **self.headers}
        asked = re.fullmatch(r"bytes=(\d+)-", request.headers.get("Range", ""))
        if asked and self.takes_ranges and request.headers.get("If-Range", tag) == tag:
            status, start = 206, int(asked[1])
            headers["Content-Range"] = f"bytes {start}-{size - 1}/{size}"
            if start >= size:
                return request.reply(416, headers={"Content-Range": f"bytes */{size}"})
        self.starts.append(start)
        return request.reply(status, self.content[start:], headers, drop_after=self.drop_after)
