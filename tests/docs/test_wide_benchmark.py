from manual import ROOT


def test_the_benchmark_of_growth_times_every_command_method_route_and_tool(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    import wide_operations

    assert wide_operations.uncovered() == []
    fewer = [one for one in wide_operations.OPERATIONS if "versions" not in one.text]
    monkeypatch.setattr(wide_operations, "OPERATIONS", fewer)
    assert len(wide_operations.uncovered()) == 3
