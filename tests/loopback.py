"""A server for pages and scripted models."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def start(routes, closing=None):
    """A route is text, (status, type, text), or a function that answers by itself."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            route = routes.get(self.path.partition("?")[0], (404, "text/html", "Not found"))
            if callable(route):
                return route(self, closing)
            status, kind, text = route if isinstance(route, tuple) else (200, "text/html", route)
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Access-Control-Allow-Origin", "*")
            self.end_headers()
            self.wfile.write(text.encode())
            return None

        def do_POST(self):
            self.do_GET()

        def log_message(self, *arguments):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    return server
