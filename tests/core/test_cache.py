from core.project.cache import Cache


def test_a_model_stays_beside_the_latest_result_built_on_it_however_heavy_they_are():
    cache = Cache(budget=3, fewest=2)
    cache.put("model", 1, weight=5)
    for name in ("first", "second"):
        assert cache.get("model") == 1
        cache.put(name, 2, weight=5)
    assert [cache.get(name) for name in ("model", "first", "second")] == [1, None, 2]
