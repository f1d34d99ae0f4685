def test_a_range_is_refused_rather_than_matched_with_no_number(daemon, name):
    daemon.upload(name, [{"text": "late", "likes": 12, "age": ">65"}])
    path = f"/v1/corpora/{name}/documents"
    assert daemon.get(path, params={"where.likes": ">10"}).json()["code"] == "invalid_filter"
    assert len(daemon.items(path, **{"where.age": ">65"})) == 1
