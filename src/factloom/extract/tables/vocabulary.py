"""What the usual names of columns say about their cells."""

from __future__ import annotations

import re
from collections import Counter

PERSON, ORGANIZATION, LOCATION, OTHER = "Person", "Organization", "Location", "Other"


def _types(**groups: str) -> dict[str, str]:
    return {word.replace("_", " "): type for type, words in groups.items() for word in words.split()}


# What a row can be, and so also what a cell can name.
_KINDS = _types(
    Person="person people employee staff member student player scientist laureate patient candidate speaker"
    " researcher athlete politician president 姓名 人物 员工",
    Organization="company companies organization organisation firm business institution institute university"
    " agency bank team club party school hospital airline firma unternehmen 公司 机构 企业",
    Location="city cities town village country countries nation province county region continent place"
    " location stadt ort 城市 国家 省份 地点",
    Other="product book film movie album song project species event award prize 产品",
)
# What a cell can name in relation to its row, but a row is not.
_ROLES = _types(
    Person="author founder ceo manager director leader spouse father mother chairman chair inventor"
    " supervisor advisor mayor coach reports_to founded_by 作者 创始人",
    Organization="employer publisher manufacturer supplier vendor affiliation subsidiary alma_mater works_for"
    " works_at",
    Location="birthplace headquarters hq capital residence hometown place_of_birth place_of_death born_in"
    " died_in located_in based_in country_of_birth country_of_origin 出生地 总部 首都",
)
# Columns that only one type of thing has.
_TRAITS = _types(
    Person="born birth birthday birthdate birthplace dob died death age gender sex nationality citizenship"
    " spouse employer occupation profession salary job role hired hire surname 年龄 性别 出生地",
    Organization="headquarters hq ceo founder founded employees revenue industry ticker 总部 创始人",
    Location="population capital latitude elevation mayor inhabitants 人口 首都",
)
_NAMES = frozenset(
    {"name", "full name", "fullname", "title", "label", "nom", "nombre", "名称", "姓名", "名前"}
)
GIVEN_NAMES = frozenset({"first name", "firstname", "given name", "forename", "vorname", "prénom"})
FAMILY_NAMES = frozenset({"last name", "lastname", "family name", "surname", "nachname"})
_KEY = re.compile(r"(?:^|\s)(?:id|uuid|guid|key|sku|isbn|doi|code|no|nr|number|ref|index|#|编号|序号)$|^id\s")
_CODE = re.compile(
    r"\b(?:ids?|uuid|sku|isbn|issn|ean|upc|gtin|iban|zip|zipcode|plz|postcode|postal|code|phone|telephone|tel|fax"
    r"|mobile|ssn|version)(?: \d)?$|^id\b|\w (?:no|nr|number)$|编号|电话|邮编"
)
_YEAR = re.compile(r"\b(?:year|born|died|founded|established|opened|released|published|jahr)\b|年份")
_DATE = re.compile(
    r"\b(?:date|datum|dob|birthday|birthdate)\b|日期|^(?:founded|established)$"
    r"|^(?:born|founded|created|updated|modified|hired|joined|published) (?:on|at)$"
)


def words_of(header: str) -> str:
    """Return a header as lower-case words: "birthPlace" and "Birth_Place" are "birth place"."""
    return " ".join(re.findall(r"[^\W_]+|[#%$€£¥]", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).lower()))


def kind_named(words: str) -> str | None:
    """Return the type of thing that words such as "Companies" or "city name" stand for."""
    noun = words.removesuffix(" name").removeprefix("name of ")
    return _KINDS.get(noun) or _KINDS.get(noun.removesuffix("s"))


def type_referred_to(words: str) -> str | None:
    """Return the type of thing that the cells of a column name, as in "employer" or "birth city"."""
    noun = words.removesuffix(" name")
    last = noun.rpartition(" ")[2]
    return _ROLES.get(noun) or _KINDS.get(noun) or _ROLES.get(last) or _KINDS.get(last)


def type_with_traits(columns: list[str]) -> str | None:
    """Return the type of thing that has these columns, if more of them point to it than to another."""
    votes = Counter(_TRAITS[word] for words in columns for word in words.split() if word in _TRAITS)
    leaders = [type for type, count in votes.items() if count == max(votes.values())]
    return leaders[0] if len(leaders) == 1 else None


def is_name(words: str) -> bool:
    """Return whether a column holds the name of its row, and says no more about it."""
    return words in _NAMES


def is_body(words: str) -> bool:
    """Return whether a column is headed as the text that its row is there for."""
    return words in ("text", "body", "content", "abstract", "article", "passage", "paragraph", "sentence")


def is_key(words: str) -> bool:
    """Return whether a column is headed as one that identifies things."""
    return _KEY.search(words) is not None and not re.search(r"\b(zip|postal|post|phone|area)\b", words)


def is_code(words: str) -> bool:
    """Return whether a column's digits are characters, and not amounts."""
    return _CODE.search(words) is not None


def is_year(words: str) -> bool:
    """Return whether a column's four-digit numbers are years."""
    return _YEAR.search(words) is not None or is_date(words)


def is_date(words: str) -> bool:
    """Return whether a column holds dates, even if they look like numbers."""
    return _DATE.search(words) is not None
