"""`--report`: a command's results as one HTML page that needs no other file and no network.

`page` has the parts of a page and writes it, and `wording` gives its messages in the report's language.
`tables` builds the tables that the terminal shows too. `extraction`, `scores`, `training` and `evaluation`
each make the page of a command, from the sections in `agreement`, `drift`, `drivers`, `flags` and `methods`.
`marked_texts` makes that of `mark`. `classroom` makes that of `explain`, with a page from `writer` for each
text. Both have `marks` write a text with its spans.

Nothing is imported here, since `plots` loads Matplotlib.
"""
