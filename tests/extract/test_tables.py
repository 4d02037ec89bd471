import io
import json
from datetime import date, datetime

import msgspec
import openpyxl
import pytest
import samples

from factloom.extract.tables import TableError, TableMapping, extract
from factloom.extract.values import XSD
from factloom.readers import UnreadableError, read
from factloom.records import Claim, Mention, Name, Predicate

CLEAN = """name,zip,city,founded,revenue
Acme Tools,02134,Boston,1998-03-04,1234567.5
Borealis Labs,10001,Zürich,2005-11-23,-9800
Cobalt Works,94110,San Francisco,2011-07-09,450.25
"""
ROWS = [line.split(",") for line in CLEAN.splitlines()]
HEADER, BODY = CLEAN.split("\n", 1)


def claims(data, name="a.csv", **mapping):
    document = read(data.encode() if isinstance(data, str) else data, name)
    mappings = [msgspec.convert(mapping, TableMapping)] if mapping else []
    return [found for found in extract(document, mappings) if isinstance(found, Claim)]


def facts(data, name="a.csv", **mapping):
    return {(claim.subject, claim.predicate, claim.object) for claim in claims(data, name, **mapping)}


def column(cells, header="x", delimiter="\t", **mapping):
    """The values that a column of these cells gives, each as "label^datatype"."""
    rows = [
        ("name", header),
        *((f"Plant {chr(65 + n % 26)}{'a' * (n // 26)}", c) for n, c in enumerate(cells)),
    ]
    found = claims("\n".join(delimiter.join(row) for row in rows), **mapping)
    return [f"{claim.object.label}^{claim.object.datatype.removeprefix(XSD)}" for claim in found]


def subjects(data, **mapping):
    return list(dict.fromkeys(claim.subject for claim in claims(data, **mapping)))


def test_a_row_is_an_entity_and_its_columns_are_properties():
    found = claims(CLEAN)
    assert len(found) == 12
    assert {claim.subject for claim in found[:4]} == {Name("Acme Tools", "Organization")}
    assert {claim.predicate.iri: claim.object for claim in found[:4]} == {
        "urn:factloom:column:zip": Name("02134", datatype=XSD + "string"),
        "urn:factloom:column:city": Name("Boston", "Location"),
        "urn:factloom:column:founded": Name("1998-03-04", "Date", datatype=XSD + "date"),
        "urn:factloom:column:revenue": Name("1234567.5", "Number", datatype=XSD + "decimal"),
    }


def test_a_claim_quotes_its_row_and_gives_the_sheet_row_and_column():
    document = read(
        samples.xlsx({"Notes": [], "Firms": [[], [None, "Our firms"], [], *([None, *r] for r in ROWS)]}),
        "a.xlsx",
    )
    found = list(extract(document))
    claim = next(each for each in found if isinstance(each, Claim) and each.object.label == "Zürich")
    assert claim.location == "sheet Firms, row 6, column city"
    assert document.text[claim.start : claim.end] == "\t".join(ROWS[2])
    mentions = [each for each in found if isinstance(each, Mention)]
    assert [document.text[m.start : m.end] for m in mentions] == [m.name.label for m in mentions]
    assert len(mentions) == 6


def test_a_long_row_is_quoted_by_the_cell():
    document = read(f"name,city,notes\nAcme,Oslo,{'word ' * 100}".encode(), "a.csv")
    claim = next(each for each in extract(document) if isinstance(each, Claim))
    assert document.text[claim.start : claim.end] == "Oslo"


def respelled(*pairs):
    text = CLEAN.replace(",", ";")
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        text = text.replace(old, new)
    return text


def dated(*dates):
    return respelled("1998-03-04", dates[0], "2005-11-23", dates[1], "2011-07-09", dates[2])


AS_SAVED = {
    "semicolons.csv": respelled(),
    "tabs.csv": CLEAN.replace(",", "\t"),
    "bars.csv": CLEAN.replace(",", " | "),
    "declared.csv": "sep=;\n" + respelled(),
    "decimal commas.csv": respelled(".", ","),
    "grouped.csv": respelled(".", ",", "1234567", "1.234.567", "9800", "9.800"),
    "accounting.csv": respelled("1234567.5", "$1,234,567.50", "-9800", "($9,800)", "450", "$450"),
    "day first.csv": dated("04/03/1998", "23/11/2005", "09/07/2011"),
    "month first.csv": dated("3/4/1998", "11/23/2005", "7/9/2011"),
    "month names.csv": dated("4 Mar 1998", "November 23, 2005", "09-Jul-2011"),
    "day numbers.csv": dated("35858", "38679", "40733"),
    "title.csv": "Our firms,,,,\n,,,,\n" + CLEAN,
    "export details.csv": "Exported:,2024-01-05\nBy,Finance,Oslo\n\n" + CLEAN,
    "groups.csv": "Who,,,When,How much\n" + CLEAN,
    "units.csv": f"{HEADER}\n,,,,USD\n{BODY}",
    "empty rows.csv": CLEAN.replace("\n", "\n,,,,\n\n"),
    "repeated header.csv": CLEAN.replace("Cobalt", f"{HEADER}\nCobalt"),
    "totals.csv": CLEAN + "Total,,,,1225217.75\n",
    "footnote.csv": CLEAN + "\nSource: annual reports\n",
    "capitals.csv": f"{HEADER.upper()}\n{BODY}",
    "reversed.csv": "\n".join(",".join(row[::-1]) for row in ROWS),
    "excel.csv": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "unicode.tsv": CLEAN.replace(",", "\t").encode("utf-16"),
    "typed.xlsx": samples.xlsx(
        {"S": [ROWS[0], *([*r[:3], date.fromisoformat(r[3]), float(r[4])] for r in ROWS[1:])]}
    ),
    "a.ods": samples.ods({"S": ROWS}),
    "a.json": json.dumps({"next": 2, "firms": [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]}),
    "a.jsonl": "\n".join(json.dumps(dict(zip(ROWS[0], row, strict=True))) for row in ROWS[1:]),
    "a.xml": "<all>{}</all>".format(
        "".join(
            '<firm zip="{1}"><name>{0}</name><city>{2}</city>'
            "<founded>{3}</founded><revenue>{4}</revenue></firm>".format(*row)
            for row in ROWS[1:]
        )
    ),
}


@pytest.mark.parametrize("name", AS_SAVED)
def test_a_table_as_people_save_it_gives_the_clean_file_s_facts(name):
    assert facts(AS_SAVED[name], name) == facts(CLEAN)


@pytest.mark.parametrize(
    ("header", "cells", "values"),
    [
        ("x", ["007", "120"], ["007^string", "120^string"]),
        ("customer id", ["12", "1E5"], ["12^string", "1E5^string"]),
        ("x", ["+4722334455"], ["+4722334455^string"]),
        ("x", ["1,2", "1,2,3"], ["1,2^string", "1,2,3^string"]),
        ("x", ["1.50", "2.0", "n/a", "NA", "about 3"], ["1.5^decimal", "2^integer", "about 3^string"]),
        ("x", ["NA", "ZA"], ["NA^string", "ZA^string"]),
        ("x", ["$5", "€5"], ["$5^string", "€5^string"]),
        ("weight (kg)", ["5 kg", "6", "7 lb"], ["5^integer", "6^integer", "7 lb^string"]),
        ("x", ["TRUE", "false"], ["true^boolean", "false^boolean"]),
        ("born", ["1867", "1809-02-12"], ["1867^gYear", "1809-02-12^date"]),
        ("weight", ["1867"], ["1867^integer"]),
        ("start date", ["45292", "20240102"], ["2024-01-01^date", "2024-01-02^date"]),
        ("x", ["1.234", "5,5"], ["1234^integer", "5.5^decimal"]),
        ("x", ["1.2.10", "1.3.11"], ["1.2.10^string", "1.3.11^string"]),
    ],
)
def test_a_column_s_cells_are_read_as_what_they_are(header, cells, values):
    assert column(cells, header) == values


@pytest.mark.parametrize("left", [1, 3, 28])
def test_a_number_that_a_workbook_shows_with_leading_zeros_keeps_them(left):
    book, out = openpyxl.Workbook(), io.BytesIO()
    sheet = book.create_sheet("Plants")
    for row, cells in enumerate([["name", "area", "staff"], ["Acme", 2134, 7], ["Borealis", 10001, 8]], 4):
        for column, value in enumerate(cells, left):
            sheet.cell(row, column, value).number_format = "00000" if column == left + 1 else "General"
    book.save(out)
    assert facts(out.getvalue(), "a.xlsx") == facts("name,area,staff\nAcme,02134,7\nBorealis,10001,8")


def test_a_workbook_s_own_values_keep_their_meaning():
    data = samples.xlsx(
        {"S": [["name", "a", "b", "c"], ["Acme", 0.1 + 0.2, 1.234, datetime(2024, 1, 2, 3, 4)]]}
    )
    assert [claim.object.label for claim in claims(data, "a.xlsx")] == ["0.3", "1.234", "2024-01-02T03:04:00"]


@pytest.mark.parametrize(
    ("cells", "message", "mapping", "value"),
    [
        (
            ["01/02/2024"],
            "'01/02/2024' could be 2024-02-01 or 2024-01-02.*date_order",
            {"date_order": "day-first"},
            "2024-02-01^date",
        ),
        (
            ["01/02/2024", "13/02/2024", "02/13/2024"],
            "could be",
            {"date_order": "month-first"},
            "2024-01-02^date",
        ),
        (["1.234"], "'1.234' could be 1.234 or 1234.*decimal", {"decimal": ","}, "1234^integer"),
        (["31-Jan-45"], "century.*first_year", {"first_year": 1900}, "1945-01-31^date"),
        (["01/02/2024"], "could be", {"text": ["X"]}, "01/02/2024^string"),
    ],
)
def test_a_cell_that_reads_two_ways_gets_a_message_and_a_mapping_settles_it(cells, message, mapping, value):
    with pytest.raises(TableError, match=f"row 2, column x, .*{message}"):
        column(cells, delimiter=";")
    assert column(cells, delimiter=";", **mapping)[0] == value


def test_one_clear_date_anywhere_in_the_table_settles_the_others():
    assert column(["01/02/2024"] * 500 + ["13/02/2024"])[0] == "2024-02-01^date"
    found = claims("name,from,to\nAcme,01/02/2024,02/13/2024")
    assert [claim.object.label for claim in found] == ["2024-01-02", "2024-02-13"]


@pytest.mark.parametrize(
    ("table", "label", "type"),
    [
        ("id,name,born\n1,Marie Curie,1867", "Marie Curie", "Person"),
        ("Last Name,First Name,field\nCurie,Marie,physics", "Marie Curie", "Person"),
        ("rank,city,company\n1,Oslo,Acme", "Acme", "Organization"),
        ("code,country,population\nPL,Poland,38000000", "Poland", "Location"),
        ("company_id,company_name,city\n7,Acme,Oslo", "Acme", "Organization"),
        ("name,note\nRadium,glows", "Radium", None),
        ("姓名,出生地\n鲁迅,绍兴", "鲁迅", "Person"),
    ],
)
def test_a_row_with_a_name_is_that_named_thing(table, label, type):
    assert subjects(table) == [Name(label, type)]


@pytest.mark.parametrize(
    "table",
    [
        "id,amount\n1,5\n2,6",
        "order id,company,amount\nA1,Acme,5\nA2,Borealis,6",
        "code,amount\nAB,5\nCD,6",
        "year,amount\n2019,5\n2020,6",
        "country,year,output\nPoland,2019,5\nPoland,2020,6",
        "1,Acme,5.5\n2,Borealis,6",
    ],
)
def test_a_row_with_no_name_of_its_own_is_known_only_in_its_document(table):
    found = subjects(table)
    assert len({name.iri for name in found}) == 2
    assert all(name.iri.startswith("_:") for name in found)


def test_a_row_with_no_key_is_labelled_by_its_first_words():
    found = subjects("country,year,output\nPoland,2019,5\nPoland,2020,6")
    assert [name.label for name in found] == ["Poland (record 1)", "Poland (record 2)"]


def claims_with_prose(table, **mapping):
    """The quote and location of each claim, where a reader of prose makes one of all that it is shown."""

    def read_prose(document):
        edges = [0, *(edge for span in document.verbatim for edge in span), len(document.text)]
        spans = (span for span in zip(edges[::2], edges[1::2], strict=True) if span[0] < span[1])
        return (Claim(Name("a"), Predicate("urn:x:says", "says"), Name("b"), *span) for span in spans)

    document = read(table.encode(), "a.csv")
    found = extract(document, [msgspec.convert(mapping, TableMapping)], read_prose)
    return [
        (c.predicate.label, document.text[c.start : c.end], c.location) for c in found if type(c) is Claim
    ]


BORN, DIED = "Marie Curie was born in Warsaw.", "She died in Passy in 1934."


def test_a_column_of_running_text_is_read_as_prose():
    assert claims_with_prose(f"name,text\nOne,{BORN}\nTwo,\nThree,{DIED}") == [
        ("says", BORN, "row 2, column text"),
        ("says", DIED, "row 4, column text"),
    ]
    assert claims_with_prose(f"{BORN}\n{DIED}") == [("says", BORN, "row 1"), ("says", DIED, "row 2")]


def test_the_mapping_says_which_other_columns_are_prose():
    table = f"name,remark,text\nOne,{BORN},{DIED}"
    assert [label for label, _, _ in claims_with_prose(table, text=["text"])] == ["remark", "text"]
    assert claims_with_prose(table, prose=["remark"])[-1] == ("says", BORN, "row 2, column remark")


def test_namesakes_in_one_table_stay_apart():
    found = subjects("name,born\nFrancis Bacon,1561\nFrancis Bacon,1909\nMarie Curie,1867")
    assert [(name.label, name.iri is None) for name in found] == [("Francis Bacon", False)] * 2 + [
        ("Marie Curie", True)
    ]


def test_a_company_called_total_is_not_taken_for_a_sum():
    assert subjects("company,wells\nAcme,5\nBorealis,6\nTotal,9")[-1].label == "Total"


def test_a_mapping_names_the_key_the_type_and_the_references():
    (claim,) = claims(
        "who,lab,secret\nMarie Curie,Radium Institute,x",
        key="Who",
        type="Person",
        references={"lab": "Organization"},
        predicates={"lab": "urn:x:worksAt"},
        ignore=["secret"],
    )
    assert (claim.subject, claim.object) == (
        Name("Marie Curie", "Person"),
        Name("Radium Institute", "Organization"),
    )
    assert claim.predicate.iri == "urn:x:worksAt"


def test_a_foreign_key_reaches_the_row_of_another_file():
    (firm,) = subjects("no,title\n007,Acme", key="no", label="title", type="Organization")
    order = claims("order id,buyer\n007,007", references={"buyer": "Organization"})[-1]
    assert (firm.label, order.object.iri) == ("Acme", firm.iri)
    assert order.subject.iri != firm.iri


def test_a_mapping_is_only_for_the_tables_that_it_picks():
    assert facts(CLEAN, key="sku", type="Other") == facts(CLEAN, sheet="Other", key="city") == facts(CLEAN)
    with pytest.raises(TableError, match=r"'citty'.*Did you mean 'city'"):
        claims(CLEAN, columns=["zip"], key="citty")
    with pytest.raises(msgspec.ValidationError, match="full IRI"):
        claims(CLEAN, predicates={"city": "located in"})


def test_tables_above_and_beside_each_other_are_each_read():
    rows = [
        ["company", "staff", None, "city", "population"],
        ["Acme", 5, None, "Oslo", 700],
        ["Borealis", 6, None, "Bern", 130],
        [None, None, None, "Graz", 290],
        [],
        ["Second half"],
        ["product", "price"],
        ["Anvil", 9],
    ]
    found = {
        (c.subject.label, c.predicate.label, c.object.label)
        for c in claims(samples.xlsx({"S": rows}), "a.xlsx")
    }
    assert found == {
        ("Acme", "staff", "5"), ("Borealis", "staff", "6"), ("Anvil", "price", "9"),
        ("Oslo", "population", "700"), ("Bern", "population", "130"), ("Graz", "population", "290"),
    }  # fmt: skip


def test_columns_of_one_name_are_told_apart_by_their_groups():
    found = claims(",2023,,2024,\nname,in,out,in,out\nAcme,1,2,3,4")
    assert [claim.predicate.label for claim in found] == ["2023 in", "2023 out", "2024 in", "2024 out"]


def test_quotes_and_line_breaks_stay_inside_their_cell():
    found = claims('name,motto,size\n"Acme, Inc.","Say ""hi""\n\tloudly",5\nBorealis,,6')
    assert [(c.object.label, c.location) for c in found[::2]] == [
        ('Say "hi" loudly', "row 2, column motto"),
        ("6", "row 3, column size"),
    ]
    assert column(['"A" grade', '5" nail']) == ['"A" grade^string', '5" nail^string']


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (CLEAN.replace("Borealis Labs", "Borealis, Inc."), r"Row 3 has 6 cells.*quotes"),
        (CLEAN.replace("Borealis", '"Borealis'), "Row 3 has a quotation mark"),
    ],
)
def test_a_row_whose_cells_would_land_in_the_wrong_columns_is_refused(table, cause):
    with pytest.raises(UnreadableError, match=cause):
        claims(table)
