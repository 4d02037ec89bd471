# `factloom build` reads this file. Paths start from its folder. Every key is optional.

# Files, folders, globs and URLs.
sources: []

# exclude: ["drafts/**"]          # patterns to leave out
# passwords: ["${PDF_PASSWORD}"]  # for encrypted files, from the environment
# min_confidence: 0.7             # keep only facts at least this sure

# Names that mean one entity, under the one to show.
# aliases:
#   IBM: [Big Blue, International Business Machines]

# ontology: [ontology.ttl]        # RDFS or OWL to infer with
# priority: ["handbook/**"]       # sources that win a conflict, the strongest first
