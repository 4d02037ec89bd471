import asyncio
import json
import sys

from mcp import Client, StdioServerParameters

from factloom.server.mcp import MOST_CHARACTERS, server

EX = "http://example.org/"


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    assert len(result.content[0].text) <= MOST_CHARACTERS
    assert result.structured_content == json.loads(result.content[0].text)
    return result.structured_content


def test_an_agent_goes_from_a_search_to_a_quote_over_stdio(library):
    command = StdioServerParameters(
        command=sys.executable, args=["-m", "factloom", "mcp", "-w", str(library)]
    )

    async def session():
        async with Client(command) as client:
            tools = (await client.list_tools()).tools
            assert {tool.name for tool in tools} == {
                "search",
                "ask",
                "entity",
                "facts",
                "why",
                "path",
                "query",
            }
            assert all(t.annotations.read_only_hint and t.description for t in tools)
            assert not any("kb" in tool.input_schema["properties"] for tool in tools)
            iri = (await call(client, "search", words="joliot"))["entities"][0]["iri"]
            assert (await call(client, "entity", name=iri))["entity"]["label"] == "Irène Joliot"
            (known,) = (await call(client, "facts", name=iri, relation="knows"))["facts"]
            proof = await call(client, "why", id=known["id"])
            assert {p["evidence"][0]["source"] for p in proof["premises"]} == {"docs/family.ttl"}
            assert len((await call(client, "path", start=iri, end="sorbonne"))["facts"]) == 2
            rows = await call(
                client, "query", sparql=f"SELECT ?n (?n / 2 AS ?half) {{ <{iri}> <{EX}prizes> ?n }}"
            )
            assert rows == {"total": 1, "rows": [{"n": 1, "half": 0.5}]}
            found = await call(client, "ask", question="Who discovered radium?")
            assert "discovered radium" in found["evidence"][0]["quotes"][0]["quote"]

    asyncio.run(session())


def test_answers_are_bounded_and_say_what_they_leave_out(folder, build, workspace):
    folder.write("a.ttl", "".join(f':hub :p{n} "{n} {"long " * 400}" .' for n in range(300)))
    build()

    async def session():
        async with Client(server(workspace)) as client:
            page = await call(client, "facts", name=EX + "hub", limit=100)
            assert page["more"]
            assert page["facts"][-1].endswith(" more")
            assert "more characters" in page["facts"][0]["object"]["label"]
            assert not (await call(client, "facts", name=EX + "hub", offset=298))["more"]
            assert (await call(client, "query", sparql="SELECT * { ?s ?p ?o }"))["total"] == 300
            assert (await call(client, "entity", name="hub"))["facts"] == 300

    asyncio.run(session())


def test_a_mistake_is_explained_and_a_later_build_is_seen(folder, build, workspace):
    folder.write("a.ttl", ":a :p :b .")
    build()
    mistakes = [
        ("query", {"sparql": "DROP ALL"}, "Updates are refused"),
        ("entity", {"name": "Wombat"}, "no entity 'Wombat'"),
        ("facts", {"name": "Wombat"}, "no entity 'Wombat'"),
        ("facts", {"name": "a", "relation": "founder"}, "No relation of 'a' has 'founder'"),
        ("facts", {"name": "a", "offset": 10**30}, "offset"),
        ("search", {"words": "a", "limit": 10**6}, "100"),
    ]

    async def session():
        async with Client(server(workspace)) as client:
            for tool, arguments, message in mistakes:
                result = await client.call_tool(tool, arguments)
                assert result.is_error
                assert message in result.content[0].text
            folder.write("b.ttl", ':w rdfs:label "Wombat" .')
            await asyncio.to_thread(build)
            assert (await call(client, "entity", name="Wombat"))["facts"] == 1

    asyncio.run(session())
