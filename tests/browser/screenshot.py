"""Saves a picture of a monitor of the demo's mentions to the path given."""

import sys

from support import chromium, replay, samples
from support.daemon import Daemon

# From a few days of ordinary mentions into the day of the outage.
FIRST_FIT, LAST_HOUR, REFIT_EVERY = 96, 160, 4


def main(path):
    with Daemon(checked=False) as daemon, chromium.launch() as browser:
        monitor = replay.start(daemon, "skylark")
        for hour, mentions in enumerate(replay.by_hour(samples.mentions())[:LAST_HOUR]):
            if hour >= FIRST_FIT and hour % REFIT_EVERY == 0:
                replay.feed(daemon, monitor, mentions)
            else:
                daemon.upload("skylark", mentions)
        size = {"viewport": {"width": 1400, "height": 980}, "device_scale_factor": 1.5}
        page = browser.new_page(**{**chromium.LAPTOP, **size})
        page.goto(f"{daemon.url}/#/monitors/skylark")
        page.wait_for_selector(".chart .series")
        page.screenshot(path=path)


if __name__ == "__main__":
    main(sys.argv[1])
