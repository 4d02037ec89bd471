"""Words for peoples and faiths, which the training data counts as places and organisations."""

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
