"""How soon a model's cards are on the screen, for a small model and for one of 216,000 tweets."""

import contextlib
import functools
import http.server
import statistics
import threading

from support import chromium, data
from support.daemon import Daemon

from bench.harness import report

VISITS = 9
# Notes the page's own clock after the first frame that has the whole page, which the footer ends.
WATCH = """
window.painted = new Promise((resolve) => {
  const note = () => resolve(performance.now());
  const ready = () => document.querySelector(".card") && document.querySelector("footer");
  const look = () => (ready() ? setTimeout(note) : requestAnimationFrame(look));
  look();
});
"""


class StaticPage(http.server.BaseHTTPRequestHandler):
    def __init__(self, body, *arguments):
        self.body = body
        super().__init__(*arguments)

    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(self.body)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def finished_copy(browser, daemon, url):
    """The floor: the address of the same cards as one file, with its styles inside and no script."""
    with browser.new_context(bypass_csp=True, **chromium.LAPTOP) as context:
        page = context.new_page()
        page.goto(url)
        page.wait_for_selector(".card")
        page.evaluate("document.querySelectorAll('script, link, img').forEach((node) => node.remove())")
        page.add_style_tag(content=daemon.get("/assets/app.css").text)
        handler = functools.partial(StaticPage, page.content().encode())
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def first_paint_ms(browser, url):
    """From the start of navigation, with nothing in the browser's cache."""
    with browser.new_context(**chromium.LAPTOP) as context:
        page = context.new_page()
        page.add_init_script(WATCH)
        page.goto(url)
        return page.evaluate("window.painted")


def bench_first_paint():
    with Daemon(checked=False) as daemon, chromium.launch() as browser:
        bulk = data.raw("tweets_bulk")
        daemon.upload("bulk", bulk)
        daemon.upload("small", b"\n".join(bulk.split(b"\n")[::200]))
        models = [daemon.fit(corpus, algorithm="spherical_kmeans", k=24) for corpus in ("small", "bulk")]
        urls = [f"{daemon.url}/#{model.removeprefix('/v1')}" for model in models]
        # A restart leaves nothing of either model in memory.
        daemon.stop()
        daemon.start()
        with finished_copy(browser, daemon, urls[0]) as copy:
            visits = [[first_paint_ms(browser, url) for url in (copy, *urls)] for _ in range(VISITS)]
    floor, small, large = (statistics.median(times) for times in zip(*visits, strict=True))
    report("floor: the same cards as a static page, median ms", floor)
    report("cards of a model of 1,000 tweets, median ms", small)
    report("the small model over the floor", small / floor)
    report("cards of a model of tweets_bulk, first visit after a restart, ms", visits[0][2])
    report("cards of a model of tweets_bulk, median ms", large)
    report("tweets_bulk over the small model", large / small, at_most=1.25)
