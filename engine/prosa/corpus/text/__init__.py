"""From bytes to the text that its writer saw, whichever kind of file it came in.

- `decoding` turns bytes into characters.
- `repair` undoes HTML, mojibake and a workbook's escapes in a text.
- `markup` reads HTML.
- `paragraphs` joins paragraphs and drops the marks of footnotes.
"""
