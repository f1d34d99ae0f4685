"""The job routes, and jobs across restarts."""

import pytest
from support.daemon import Daemon, eventually
from support.unattended import ENDLESS, uniform_points

QUICK = {"algorithm": "kmeans", "k": 2}


def submit(daemon, corpus, spec):
    reply = daemon.post(f"/v1/corpora/{corpus}/models", json=spec)
    assert reply.headers["Location"] == f"/v1/jobs/{reply.json()['id']}"
    return reply.headers["Location"]


def start_endless(daemon, corpus):
    job = submit(daemon, corpus, ENDLESS)
    eventually(lambda: daemon.read(job)["state"] == "running")
    return job


def test_jobs_are_listed_newest_first_and_deleted_without_their_results(daemon, name):
    daemon.upload(name, uniform_points(20))
    jobs = [daemon.run_job(f"/v1/corpora/{name}/models", QUICK) for _ in range(3)]
    assert (jobs[0]["progress"], jobs[0]["error"], jobs[0]["corpus"]) == (1, None, name)
    assert daemon.items("/v1/jobs", corpus=name, limit=2) == jobs[::-1]
    assert daemon.items("/v1/jobs", corpus=name, state="failed") == []
    path = f"/v1/jobs/{jobs[0]['id']}"
    assert daemon.call("POST", f"{path}/cancel") == jobs[0]
    daemon.call("DELETE", path)
    for missing in (path, "/v1/jobs/x", "/v1/jobs/" + "9" * 30):
        assert daemon.get(missing).json()["code"] == "job_not_found"
    assert daemon.read(f"/v1/models/{jobs[0]['model']}")["k"] == 2


@pytest.mark.concurrent
def test_a_full_queue_refuses_and_cancelling_or_deleting_the_corpus_clears_it():
    with Daemon("--workers", 1, "--threads", 1, "--max-queued-jobs", 2) as daemon:
        daemon.upload("c", uniform_points(5000))
        running = start_endless(daemon, "c")
        second, third = submit(daemon, "c", ENDLESS), submit(daemon, "c", ENDLESS)
        full = daemon.post("/v1/corpora/c/models", json=QUICK)
        assert (full.status_code, full.json()["code"]) == (429, "queue_full")
        assert daemon.read(second, wait=0.05)["state"] == "queued"
        assert daemon.delete(running).status_code == 409
        assert daemon.call("POST", f"{running}/cancel", params={"wait": 60})["state"] == "cancelled"
        daemon.call("DELETE", "/v1/corpora/c")
        assert [daemon.read(job, wait=60)["state"] for job in (second, third)] == ["cancelled"] * 2


@pytest.mark.parametrize("ending", [Daemon.stop, Daemon.kill])
def test_interrupted_and_queued_jobs_run_after_a_restart(ending):
    with Daemon("--workers", 1, "--threads", 1) as daemon:
        daemon.upload("c", uniform_points(5000))
        interrupted, queued = start_endless(daemon, "c"), submit(daemon, "c", QUICK)
        ending(daemon)
        daemon.start()
        eventually(lambda: daemon.read(interrupted)["state"] == "running")
        daemon.call("POST", f"{interrupted}/cancel")
        assert daemon.read(queued, wait=60)["state"] == "succeeded"
