"""The words that signal each relation, as the patterns that begin them."""

import re

_WORDS = {
    "P6 P35": "president|prime minister|mayor|governor|king|queen|emperor|chancellor|premier|leader|head",
    "P19": "born|birth|native",
    "P20 P570": r"die|dead|death|kill|murder|assassin|passed|\d+ ?[–—-]",
    "P22 P25 P40": "son|daughter|child|father|mother|parent|born to",
    "P26": "marri|marry|wife|husband|spouse|wed|widow",
    "P3373": "brother|sister|sibling|twin",
    "P36 P1376": "capital|seat",
    "P37 P364 P1412": "language|sp[eo]ak|spoke|writ",
    "P69": "stud|graduat|educat|attend|degree|alumn|doctorate|ph|enrol|went to|transferred|bachelor|master",
    "P102": "member|party|joined|leader|candidate|nominee|senator|politician",
    "P112": "found|establish|start|creat|set up|launch|form|brainchild|began",
    "P127 P355 P749": "own|acqui|bought|buy|purchas|stake|control|sold|sale|take|took|subsidiar|parent"
    "|unit|arm|division|part of|belong|affiliat|share|merg|snap|absorb|brand|holding|paid|company",
    "P140 P172": "faith|religio|church|convert|ethnic|descent|raised|belie",
    "P155 P156 P1365 P1366": "follow|preced|succe|replac|sequel|renamed|supersed",
    "P159": "base|head|office|seat|home|located|of|from",
    "P169": "ceo|chief|boss|head|r[au]n|le[ad]|managing|helm|charge|reins|top job",
    "P403": "mouth|flow|tributar|empt|join|drain|discharg",
    "P463": "member|join(?!ed us)|belong|admitted|elected|part of|fellow",
    "P488": "chair|president|leader",
    "P551": "liv(?:e|ing)|resid|mov|settl|home|grew|relocat",
    "P569": r"born|birth|b\.|\d+ ?[–—-]",
    "P571": "found|establish|form|creat|start|beg[aiu]n|open|launch|built|incorporat|set up|since|charter",
    "P576": "dissol|abolish|demolish|clos|end|disband|defunct|ceas|until",
    "P577": "publish|releas|launch|premier|issued|came out|aired|introduc|debut|film|novel|album|book",
    "P580 P582 P585": "beg[aiu]n|start|end|held|took place|broke out|last|until|occur",
    "P607 P710 P1344": "f[io]u?ght|serv|veteran|particip|part in|compet|command|led|won|enter|between|defeat",
    "P800": "wr[io]te|written|author|direct|creat|compos|publish|known|releas|novel|book|film|paint",
    "P1951": "invest|fund|back|rais|round|financ|stake|series|share",
    "P2652": "partner|collaborat|joint|team|alli|cooperat|work|forces|together|tie",
    "P3320": "board|director|trustee",
}
CUES = {label: re.compile(rf"\b(?:{words})") for labels, words in _WORDS.items() for label in labels.split()}

NEEDS_CUE = {"P159", "P569"}
"""Any place of a firm can pass for its seat, and any year of a person for that of their birth."""

_NO_STUDY = r"taught|teaches|lectured|professor(?: of \w+)?|honorary \w+(?: degrees?)?"
MISLEADS = {"P69": re.compile(rf"(?<! and )\b(?:{_NO_STUDY}) (?:at|from)(?: the)?$")}
"""The last words before an object that tie it to the subject in another way than this relation."""

_LEAD_INS = {
    "P19": "born in",
    "P108": "(?:work(?:s|ed|ing)|employed) (?:at|for|by)",
    "P159": "(?:based|headquartered) in",
    "P551": "(?:liv(?:es|ed|ing)|reside[sd]) in",
    "P571": "(?:founded|established|incorporated)(?: by N(?: and N)?)? in",
    "P1951": "invested in",
}
_SAME_SUBJECT = r"(?:[^LN;]*\b|[^;]* and (?:(?:has|had|is|was|now|later|also) )?)"
LEAD_INS = {label: re.compile(_SAME_SUBJECT + words + "(?: the)?") for label, words in _LEAD_INS.items()}
"""The outlines of the words between two names that leave no doubt of a relation."""
