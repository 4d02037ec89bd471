"""Fetch, process, analyse and report, against a server with a rate limit.

    python orchestration.py

It stops itself part of the way, as a crash or Ctrl-C would, and then runs again and carries on. The
report goes to docs/analysis/03-automated-orchestration.md.
"""

import time
from collections import Counter
from statistics import mean

import httpx
from ticket_server import serve

from factloom import Items, Pipeline, add_metrics, resource, stage

REPORT = "docs/analysis/03-automated-orchestration.md"


@resource(version=1)  # so the server's port, which is new each time, is no reason to fetch again
def api():
    with httpx.Client(base_url=address, trust_env=False) as client:
        yield client


@stage
def number(api):
    return Items(api.get("/tickets/").raise_for_status().json(), key=str)


@stage(each=True, threads=True, concurrency=4)
def ticket(number, api):
    return api.get(f"/tickets/{number}").raise_for_status().json()  # a 429 pauses the whole stage


@stage(each=True)
def processed(ticket):
    return ticket | {"late": ticket["hours_open"] > 48}


@stage
def analysis(processed, depth):
    tickets = list(depth.sample(processed).values())
    found = {"tickets": len(tickets), "late": sum(one["late"] for one in tickets)}
    if depth.level != "shallow":
        found["mean hours open"] = round(mean(one["hours_open"] for one in tickets), 1)
        found |= Counter(f"about {one['topic']}" for one in tickets)
    return found


@stage(cache=False)
def report(analysis):
    add_metrics(**analysis)


pipeline = Pipeline("tickets", [api, number, ticket, processed, analysis, report])

if __name__ == "__main__":
    address = serve()
    run = pipeline.start(report=REPORT)
    while run.status in ("pending", "running") and run.get_progress().done < 100:
        time.sleep(0.02)
    run.stop()
    print("First run:", run.result().status)

    result = pipeline.execute(report=REPORT)
    fetched = result.stages["ticket"]
    print(f"Second run: {result.status}, with {fetched.reused} tickets kept and {fetched.computed} fetched")
    print(f"Depth: {result.depth.level} ({result.depth.reason}). The report is in {REPORT}.")
