import random
import unicodedata

import pytest

from factloom.extract.local import DEFAULT_MIN_CONFIDENCE, PHRASE_NAMESPACE, LocalModel, UnreadableLanguage
from factloom.records import Claim, Document, Mention, Name

CURIE = "Marie Curie was born in Warsaw."
FILLER = "The weather stayed mild, and nothing much happened that week. "


@pytest.fixture(scope="module")
def model():
    return LocalModel()


def claims(model, text, **options):
    found = model.extract(Document(text), **options)
    return [one for one in found if isinstance(one, Claim) and one.confidence >= DEFAULT_MIN_CONFIDENCE]


def triples(model, text, **options):
    return {
        (one.subject.label, one.predicate.label, one.object.label) for one in claims(model, text, **options)
    }


def mentions(model, text):
    return [
        (text[one.start : one.end], one.name)
        for one in model.extract(Document(text))
        if isinstance(one, Mention)
    ]


@pytest.mark.parametrize(
    ("text", "triple"),
    [
        (CURIE, ("Marie Curie", "place of birth", "Warsaw")),
        (
            "Northwind Traders acquired Contoso Ltd. in March.",
            ("Contoso Ltd.", "owned by", "Northwind Traders"),
        ),
        ("Tim Cook is the CEO of Apple.", ("Apple", "chief executive officer", "Tim Cook")),
        ("Spotify has its headquarters in Stockholm.", ("Spotify", "headquarters location", "Stockholm")),
        ("Jeff Bezos founded Amazon in 1994.", ("Amazon", "founded by", "Jeff Bezos")),
        ("Her mother, Hana Pike (1935–2018), was a nurse.", ("Hana Pike", "date of birth", "1935")),
        ("Hana Pike studied and taught at Yale.", ("Hana Pike", "educated at", "Yale")),
    ],
)
def test_a_plain_statement_gives_its_relation(model, text, triple):
    assert triple in triples(model, text)


def test_a_link_that_no_relation_fits_keeps_its_own_words(model):
    [claim] = claims(model, "Metformin activates AMPK in the liver.")
    assert (claim.subject.label, claim.object.label) == ("Metformin", "AMPK")
    assert claim.predicate.iri == PHRASE_NAMESPACE + "activates"


@pytest.mark.parametrize(
    "text",
    [
        "Marie Curie was not born in Paris.",
        "Was Marie Curie born in Paris?",
        "Northwind Traders denied that it had acquired Contoso.",
        "If Northwind Traders acquired Contoso, prices would rise.",
        "Northwind Traders may acquire Contoso.",
        "There is no evidence that vaccines cause autism.",
    ],
)
def test_what_is_denied_asked_or_supposed_is_not_claimed(model, text):
    assert triples(model, text) == set()


def test_a_pronoun_resolves_and_the_quote_holds_the_name(model):
    text = "Acme Analytics had a good year. The company is based in Denver."
    [claim] = [one for one in claims(model, text) if one.predicate.label == "headquarters location"]
    assert (claim.subject.label, claim.object.label) == ("Acme Analytics", "Denver")
    assert text[claim.start : claim.end] == text


@pytest.mark.parametrize(
    ("text", "triple"),
    [
        ("Omar Haddad had a good year. Haddad lives in Bristol.", ("Omar Haddad", "residence", "Bristol")),
        ("Quarrel Games is hiring. The studio is owned by Sony.", ("Quarrel Games", "owned by", "Sony")),
        (
            "We use Redline Freight. Redline is based in Reno.",
            ("Redline Freight", "headquarters location", "Reno"),
        ),
    ],
)
def test_a_later_sentence_adds_to_what_an_earlier_one_named(model, text, triple):
    assert triple in triples(model, text)


@pytest.mark.parametrize(
    ("text", "subject", "label"),
    [
        (
            "Marcus Hale is married to Joanna Pike, a professor at Imperial College.",
            "Marcus Hale",
            "employer",
        ),
        ("Hana Pike (HP) and Rafael Stone (RS) have taught the course.", "Hana Pike", "employer"),
        ("Apple aids the police by providing iCloud backups.", "Apple", "providing"),
        ("Redline operates the warehouse in Reno.", "Redline", "headquarters location"),
        ("IL-6 induces STAT3 in cultured hepatocytes.", "IL-6", "cultured"),
        (
            "Hana Pike was a Czech chemist. Pike taught at the University of Paris.",
            "Hana Pike",
            "educated at",
        ),
        ("Hana Pike received an honorary doctorate from Duke University.", "Hana Pike", "educated at"),
        ("We thank the former directors, such as Tom Hale (2003–2004).", "Tom Hale", "date of death"),
        ("WeWork’s 2025 bond has weakened sharply in the past week.", "2025", "manufacturer"),
        ("Lumora grew faster than rivals Kmart and Sears.", "Lumora", "rivals"),
    ],
)
def test_a_relation_that_is_only_plausible_is_not_claimed(model, text, subject, label):
    assert (subject, label) not in {triple[:2] for triple in triples(model, text)}


def test_a_paragraph_gives_the_same_claims_whatever_paragraph_comes_before(model):
    before = f"We met Ingrid Solheim of Baltic Turbines in Gdansk. {FILLER * 3}\n\n"
    text = "Lumora was founded by Wei Zhang in 2020. We hear that Oracle sued Lumora."
    said = [
        [
            (one.predicate, one.confidence)
            for one in claims(model, opening + text)
            if one.start >= len(opening)
        ]
        for opening in ("", before)
    ]
    assert said[0] == said[1] != []


def test_places_that_are_only_near_each_other_in_a_speech_are_not_related(model):
    text = "We saw the end of the terror in Europe, and also the end of the power of Japan."
    assert triples(model, text) == set()


def test_an_address_places_a_town_and_a_list_does_not(model):
    assert ("Lyon", "country", "France") in triples(model, "We opened an office in Lyon, France, last year.")
    assert triples(model, "We opened offices in Lyon, Spain, and Chile last year.") == set()


def test_a_name_does_not_start_with_the_ampersand_of_its_list(model):
    found = mentions(model, "We follow Pike, Hale, & Sweller in this.")
    assert "Sweller" in {wording for wording, _ in found}


def test_a_surname_and_an_acronym_take_the_full_name(model):
    text = f"{CURIE} Curie wrote to the European Space Agency (ESA). The ESA replied."
    named = {wording: name.label for wording, name in mentions(model, text)}
    assert (named["Curie"], named["ESA"]) == ("Marie Curie", "European Space Agency")


@pytest.mark.parametrize("joint", [" ", "\n\n"])
def test_the_end_of_a_long_document_is_read_and_quoted_exactly(model, joint):
    text = joint.join([FILLER.strip()] * 120 + [CURIE])
    assert {text[one.start : one.end] for one in claims(model, text)} == {CURIE}


def test_a_wrapped_line_reads_as_a_space(model):
    assert triples(model, CURIE.replace(" ", "\n")) == triples(model, CURIE) != set()


def test_offsets_count_code_points(model):
    text = unicodedata.normalize("NFC", "🎉 Good news! Lech Wałęsa was born in Popowo.")
    assert [wording for wording, _ in mentions(model, text)] == ["Lech Wałęsa", "Popowo"]


def test_a_known_term_is_related_like_any_name(model):
    text = "In our plant, the frobnicator controls the widget press."
    known = [
        Mention(Name(term, "Part"), text.index(term), text.index(term) + len(term))
        for term in ("frobnicator", "widget press")
    ]
    assert triples(model, text, known=known) == {("frobnicator", "controls", "widget press")}


@pytest.mark.parametrize(
    "text",
    [
        "Harris, C. R., & Millman, K. J. (2020). Array programming with NumPy. Nature, 585, 357-362.",
        "[3] J. Hunter, Matplotlib: a 2D graphics environment, IEEE, New York, 2007.",
        "Ohio 1990 12.5 13.1 14%\nUtah 1991 2,200 7.4 9%\nIowa 1992 8.1 9.9 3%",
        "import Paris\nfor city in France.cities():\n    total += Berlin.size(city)",
    ],
)
def test_references_figures_and_code_in_plain_text_yield_nothing(model, text):
    assert list(model.extract(Document(text))) == []


def test_the_authors_of_a_citation_are_not_entities(model):
    text = "We teach with trees (Baum, Smith, & Donovan, 2005; Meisel, 2010) in Texas."
    assert [wording for wording, _ in mentions(model, text)] == ["Texas"]


def test_a_dense_list_of_names_is_read_with_few_claims(model):
    chance = random.Random(0)
    first, last = ["Anna", "Omar", "Wei", "Lucy", "Ivan", "Sara"], ["Berg", "Khan", "Chen", "Stone", "Petrov"]
    text = ", ".join(f"{chance.choice(first)} {chance.choice(last)}" for _ in range(600))
    assert len(mentions(model, text)) > 500
    assert len(claims(model, text)) < 10


def test_a_long_run_of_places_is_read_to_its_end(model):
    text = (
        "We went to Tampa "
        + " ".join(["Ohio", "Texas", "Chile", "Paris"] * 17)
        + " but never to Florida, USA."
    )
    assert mentions(model, text)[-1][0] == "USA"


@pytest.mark.parametrize("text", ["", " \n\n ", "\u200b", "...", "a" * 5000, "Acme " * 900, "- " * 900])
def test_odd_text_gives_spans_inside_it(model, text):
    assert all(0 <= one.start < one.end <= len(text) for one in model.extract(Document(text)))


@pytest.mark.parametrize(
    "text",
    [
        "Marie Curie est née à Varsovie et elle a travaillé à Paris.",
        "Marie Curie wurde in Warschau geboren und lebte in Paris.",
        "Marie Curie nació en Varsovia y vivió en París.",
        "Marie Curie syntyi Varsovassa ja työskenteli myöhemmin Pariisissa.",
        "Мария Кюри родилась в Варшаве.",
        "कमी है, पानी कम है।",
        "マリ・キュリーはワルシャワで生まれた物理学者です。",
    ],
)
def test_another_language_is_refused(model, text):
    with pytest.raises(UnreadableLanguage, match="neither English nor Chinese"):
        model.extract(Document(text))


@pytest.mark.parametrize(
    "text",
    [
        "Imatinib inhibits phosphorylated tyrosine kinases.",
        "Ludwig van Beethoven, Charles de Gaulle, Leonardo da Vinci",
        "Smith et al. versus Jones et al.",
        "For m=1,\n\nsin θ=mλa=2.2×10-4\n\nThe angle is θ=2.2×10-4rad.\n\naλ=msin θ=1.41.",
    ],
)
def test_terse_english_is_not_taken_for_another_language(model, text):
    warnings = []
    list(model.extract(Document(text), warn=warnings.append))
    assert warnings == []


def test_a_foreign_paragraph_is_left_out_with_a_warning(model):
    warnings = []
    text = f"{CURIE}\n\nVictor Hugo est né à Besançon et il est mort à Paris."
    assert triples(model, text, warn=warnings.append) == triples(model, CURIE)
    assert len(warnings) == 1
    assert "neither English nor Chinese" in warnings[0]


@pytest.mark.parametrize(
    "text", ["1949年10月1日，毛泽东在北京发表讲话。", "1949年10月1日，毛澤東在北\n京發表講話。"]
)
def test_chinese_names_and_dates_are_found(model, text):
    found = mentions(model, text)
    assert [name.type for _, name in found] == ["Date", "Person", "Location"]
    assert [wording.replace("\n", "") for wording, _ in found] == [name.label for _, name in found]
    assert (found[0][1].label, found[2][1].label) == ("1949年10月1日", "北京")


def test_each_paragraph_is_read_in_its_own_language(model):
    text = f"鲁迅出生于绍兴。\n\n{CURIE}"
    assert {"鲁迅", "Marie Curie"} <= {wording for wording, _ in mentions(model, text)}
