"""A IIIF server on loopback."""

import io
import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image

from scoreseek.manuscript.sources.iiif import download


def jpeg(image):
    file = io.BytesIO()
    image.save(file, "JPEG", quality=92)
    return file.getvalue()


def reply(body=b"", status=200, **headers):
    def answer(request):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        request.send_response(status)
        for name, value in ({"Content_Length": len(data)} | headers).items():
            if value is not None:
                request.send_header(name.replace("_", "-"), str(value))
        request.end_headers()
        request.wfile.write(data)

    return answer


def canvas3(id, body, width=1000, height=1000, label=None, target=None, **more):
    painting = {"type": "Annotation", "motivation": "painting", "body": body, "target": target or id}
    items = [{"type": "AnnotationPage", "items": [painting] if body else []}]
    size = {"width": width, "height": height}
    return {"id": id, "type": "Canvas", "label": {"none": [label]}, "items": items} | size | more


def manifest3(canvases, label="Book", **more):
    return {"type": "Manifest", "label": {"en": [label]}, "items": canvases} | more


class Library(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.routes, self.requests, self.closing = {}, [], threading.Event()

    def url(self, path):
        return f"http://127.0.0.1:{self.server_port}{path}"

    def serve(self, path, *answers):
        """Each answer in turn, and the last for ever. Returns the address."""
        self.routes[path] = [answer if callable(answer) else reply(answer) for answer in answers]
        return self.url(path)

    def serve_image(self, path, image, sizes, info=None):
        """A service that has just these sizes, given as {size parameter: width}."""
        if info:
            self.serve(f"{path}/info.json", {"width": image.width, "height": image.height} | info)
        for size, width in sizes.items():
            scaled = image.resize((width, round(image.height * width / image.width)))
            self.serve(f"{path}/full/{size}/0/default.jpg", jpeg(scaled))
        return self.url(path)

    def serve_book(self, pages, label="Book", canvas_scale=1, **more):
        """A version 3 manifest of page arrays, labelled 1r, 2r and so on. Returns its address."""
        canvases = []
        for number, image in enumerate(map(Image.fromarray, pages), 1):
            service = {"type": "ImageService3", "profile": "level1"}
            service["id"] = self.serve_image(f"/image/{number}", image, {"max": image.width}, service)
            size = (side * canvas_scale for side in image.size)
            body = {"type": "Image", "service": [service]}
            canvases.append(canvas3(self.url(f"/canvas/{number}"), body, *size, f"{number}r"))
        return self.serve("/book.json", manifest3(canvases, label, **more))


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        answers = self.server.routes.get(self.path, [reply(status=404)])
        with suppress(ConnectionError):
            (answers.pop(0) if len(answers) > 1 else answers[0])(self)

    def log_message(self, *arguments):
        pass


@contextmanager
def open_library():
    with Library() as library:
        thread = threading.Thread(target=library.serve_forever, args=[0.005])
        thread.start()
        try:
            yield library
        finally:
            library.closing.set()
            library.shutdown()
            thread.join()
            download._servers.clear()  # the next server may get the same port
