"""Other people's programs: pandas, a test suite and a generated client."""

import importlib
import io
import re
import subprocess
import sys

from support import docs
from support.daemon import Daemon, ndjson
from support.data import ROOT
from support.samples import themed


def test_the_page_for_pandas():
    with Daemon() as daemon:
        printed = docs.run_python("docs/pandas.md", daemon)
    assert re.search(r"bag +1\.0\n.*hold +2\.5\n", printed) and re.search(r"hold +2\n", printed)


def test_the_page_for_integration_tests():
    assert "1 passed" in docs.run_python("docs/integration-tests.md", runner=["-m", "pytest"])


def test_a_generated_client_does_the_main_job(daemon, name, tmp_path, monkeypatch):
    (tmp_path / "config.yaml").write_text("post_hooks: []")  # which only format the code
    command = [sys.executable, "-m", "openapi_python_client", "generate", "--meta", "none"]
    command += ["--path", ROOT / "api/openapi.yaml", "--config", "config.yaml", "--output-path", "generated"]
    log = subprocess.check_output(command, cwd=tmp_path, stderr=subprocess.STDOUT, text=True)
    assert not re.findall("(?:Unable to process|Could not find|.*will not be generated).*", log)
    monkeypatch.syspath_prepend(tmp_path)
    package, models, types = (
        importlib.import_module(f"generated{part}") for part in ("", ".models", ".types")
    )

    def call(operation, *arguments, **options):
        client = package.Client(daemon.url, raise_on_unexpected_status=True, httpx_args={"trust_env": False})
        with client:
            return importlib.import_module(f"generated.api.{operation}").sync(
                *arguments, client=client, **options
            )

    def file():
        return types.File(io.BytesIO(ndjson(themed(30))))

    assert call("documents.upload_documents", name, body=file()).added == 30
    assert call("documents.upload_documents", f"{name}2", body=models.DocumentsBody(["a bag"])).added == 1
    job = call("models.create_model", name, body=models.ModelRequest(k=3), wait=60)
    assert call("models.get_model", job.model).k == 3
    clusters = call("models.list_clusters", job.model).items
    assert [cluster.size for cluster in clusters] == [10] * 3
    row = call("models.list_assignments", job.model, include="label,text").items[0]
    assert (row.text, row.label) == (themed()[0]["text"], clusters[row.cluster].label)
    more_keys = models.ClusterMoreKeys.from_dict({"filter.where.theme": "delay"})
    assert len(call("models.cluster", body=file(), k=1, more_keys=more_keys).assignments) == 10
    monitor = models.MonitorRequest(corpus=name, model=models.ModelRequest(k=3))
    assert call("monitors.put_monitor", name, body=monitor).corpus == name
    daemon.run_job(f"/v1/monitors/{name}/refits", None)
    assert call("monitors.get_monitor", name).model.k == 3
    assert len(call("monitors.list_monitor_assignments", name).items) == 30
    assert len(call("documents.list_documents", name).items) == 30
    call("monitors.delete_monitor", name)
    assert call("models.get_model", "0").code == "model_not_found"
