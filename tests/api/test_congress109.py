"""The worked example's commands, and what its prose says of their output."""

import json

import pytest
from support import data, docs


@pytest.mark.heavy
def test_the_worked_example_runs_as_written(daemon):
    data.path("congress109.jsonl.gz")
    upload, bics, parties, factors, topics, party, repshare = (
        [json.loads(line) for line in output.splitlines()]
        for output in docs.run("docs/congress109.md", daemon)
    )
    assert upload[0]["total"] == 529
    assert min(bics, key=lambda trial: trial["bic"]) == {"k": 5, "bic": pytest.approx(540000, rel=0.01)}
    assert any(row["counts"].get("D", 0) > 100 and row["counts"].get("R", 0) < 5 for row in parties)

    # maptpx's figures.
    found = [trial["log_bayes_factor"] for trial in factors[:4]]
    assert found == pytest.approx([58785, 77274, 76084, 66515], abs=5000)
    assert len(topics) == 10

    for scores, most_negative, most_positive in (party, repshare):
        assert scores["topics"] > scores["phrases"] > 0.15
        assert most_negative["effect"] < 0 < most_positive["effect"]
    assert party[0]["topics"] > 0.5
    assert repshare[0]["topics"] == pytest.approx(0.33, abs=0.05)
