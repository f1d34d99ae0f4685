"""How soon a model's cards are on the screen, for a small model and for one of 216,000 tweets."""

import statistics

from support import chromium, data
from support.daemon import Daemon

from bench.harness import report

VISITS = 9
# Notes the page's own clock in the frame after the first card appears.
WATCH = """
window.painted = new Promise((resolve) => {
  const note = () => resolve(performance.now());
  const look = () => (document.querySelector(".card") ? setTimeout(note) : requestAnimationFrame(look));
  look();
});
"""


def first_paint_ms(browser, daemon, model):
    """From the start of navigation, with nothing in the browser's cache."""
    with browser.new_context(**chromium.LAPTOP) as context:
        page = context.new_page()
        page.add_init_script(WATCH)
        page.goto(f"{daemon.url}/#{model.removeprefix('/v1')}")
        return page.evaluate("window.painted")


def bench_first_paint():
    with Daemon(checked=False) as daemon, chromium.launch() as browser:
        bulk = data.raw("tweets_bulk")
        daemon.upload("bulk", bulk)
        daemon.upload("small", b"\n".join(bulk.split(b"\n")[::200]))
        models = [daemon.fit(corpus, algorithm="spherical_kmeans", k=24) for corpus in ("small", "bulk")]
        # A restart leaves nothing of either model in memory.
        daemon.stop()
        daemon.start()
        first_paint_ms(browser, daemon, models[0])
        visits = [[first_paint_ms(browser, daemon, model) for model in models] for _ in range(VISITS)]
    small, large = (statistics.median(times) for times in zip(*visits, strict=True))
    report("cards of a model of 1,000 tweets, median ms", small)
    report("cards of a model of tweets_bulk, first visit after a restart, ms", visits[0][1])
    report("cards of a model of tweets_bulk, median ms", large)
    report("tweets_bulk over the small model", large / small, at_most=1.25)
