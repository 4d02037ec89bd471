"""Countries, and the words for peoples and faiths that the training data counts as places and bodies."""

import re

FAITH = re.compile(
    r"(?:(?:sunni|shia|roman) )?(?:islam(?:ic|ist)?|muslim|sunni|shi'?ite|shia|christian(?:ity)?|jew|judaism"
    r"|(?:catholic|protestant|hindu|sikh|anglican|lutheran)(?:ism)?|(?:buddh|bapt|method)is[tm])s?",
    re.IGNORECASE,
)
DEMONYM = re.compile(
    r"(?:(?:north|south|east|west|latin|native|central|african|anglo)[ -])?(?:"
    r"(?:afric|albani|algeri|americ|angol|arabi|argentini|armeni|asi|australi|austri|bavari|belarusi|belgi"
    r"|bolivi|bosni|brazili|bulgari|californi|cambodi|canadi|chile|colombi|croati|cub|dominic|ecuadori"
    r"|egypti|estoni|ethiopi|europe|georgi|germ|ghanai|guatemal|haiti|hawaii|hondur|hungari|indi|indonesi"
    r"|irani|itali|jamaic|jordani|keny|kore|latvi|liberi|liby|lithuani|macedoni|malaysi|mexic|mongoli"
    r"|morocc|nicaragu|nigeri|norwegi|palestini|panamani|paraguay|persi|peruvi|prussi|puerto ric|rom"
    r"|romani|russi|rwand|salvador|scandinavi|serbi|singapore|sloveni|sri lank|syri|tanzani|tex|tibet"
    r"|tunisi|ugand|ukraini|uruguay|venezuel|zambi|zimbabwe)ans?"
    r"|(?:burm|chin|congol|japan|leban|malt|nepal|portugu|senegal|sudan|taiwan|vietnam)ese"
    r"|(?:brit|dan|engl|finn|flem|ir|jew|kurd|pol|scott|span|swed|turk)ish"
    r"|(?:azerbaijan|bangladesh|iraq|israel|kuwait|pakistan|qatar|saud|somal|yemen)is?"
    r"|(?:afghan|arab|argentine|czech|filipino|greek|kurd|serb|slovak|thai|turk)s?"
    r"|dutch|french|icelandic|swiss|welsh)",
    re.IGNORECASE,
)
COUNTRY = re.compile(
    r"(?!new mexico|new england)(?:.* )?(?:u\.?s\.?(?:a\.?)?|u\.?k\.?|empire|federation|republic|kingdom"
    r"|afghanistan|albania|algeria|america|andorra|angola|argentina|armenia|australia|austria"
    r"|austria-hungary|azerbaijan|bahamas|bahrain|bangladesh|barbados|belarus|belgium|belize"
    r"|benin|bhutan|bolivia|bosnia|botswana|brazil|britain|brunei|bulgaria|burkina faso|burma"
    r"|burundi|cambodia|cameroon|canada|chad|chile|china|colombia|congo|costa rica|croatia|cuba"
    r"|cyprus|czech republic|czechia|czechoslovakia|denmark|djibouti|dominican republic|ecuador"
    r"|egypt|el salvador|england|eritrea|estonia|eswatini|ethiopia|fiji|finland|france|gabon"
    r"|gambia|georgia|germany|ghana|greece|guatemala|guinea|guyana|haiti|holland|honduras"
    r"|hungary|iceland|india|indonesia|iran|iraq|ireland|israel|italy|ivory coast|jamaica|japan"
    r"|jordan|kazakhstan|kenya|korea|kosovo|kuwait|kyrgyzstan|laos|latvia|lebanon|lesotho"
    r"|liberia|libya|liechtenstein|lithuania|luxembourg|macedonia|madagascar|malawi|malaysia"
    r"|maldives|mali|malta|mauritania|mauritius|m[eé]xico|moldova|monaco|mongolia|montenegro"
    r"|morocco|mozambique|myanmar|namibia|nepal|netherlands|new zealand|nicaragua|niger|nigeria"
    r"|norway|oman|pakistan|palestine|panama|paraguay|persia|peru|philippines|poland|portugal"
    r"|prussia|qatar|romania|russia|rwanda|saudi arabia|scotland|senegal|serbia|sierra leone"
    r"|singapore|slovakia|slovenia|somalia|south africa|soviet union|spain|sri lanka|sudan"
    r"|suriname|sweden|switzerland|syria|taiwan|tajikistan|tanzania|thailand|togo|trinidad"
    r"|tunisia|turkey|turkmenistan|uae|uganda|ukraine|united arab emirates|united kingdom"
    r"|united states|uruguay|ussr|uzbekistan|venezuela|vietnam|wales|yemen|yugoslavia|zambia"
    r"|zimbabwe"
    r")(?: and .*)?",
    re.IGNORECASE,
)
