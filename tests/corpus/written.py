"""Small documents in each format, written without the programs that usually write them."""

import io
import textwrap
import zipfile

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
COURIER_WIDTH = 7.2


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def word(body, styles="", namespace=WORD):
    names = f'xmlns:w="{namespace}" xmlns:mc="urn:compatibility" xmlns:w16se="urn:symbols"'
    link = f'<Relationship Type="{namespace}/officeDocument" Target="/word/document.xml"/>'
    return zipped(
        {
            "_rels/.rels": f"<Relationships>{link}</Relationships>",
            "word/document.xml": f"<w:document {names}><w:body>{body}</w:body></w:document>",
            "word/styles.xml": f"<w:styles {names}>{styles}</w:styles>",
        }
    )


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def open_document(body, styles=""):
    names = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "style", "text", "table", "drawing")
    )
    content = (
        f"<office:document-content {names}><office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:text>{body}</office:text></office:body></office:document-content>"
    )
    return zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})


def rich_text(body):
    units = memoryview(body.encode("utf-16-le")).cast("h")
    escaped = "".join(chr(unit) if 0 <= unit < 128 else f"\\u{unit}?" for unit in units)
    return r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0\fcharset0 Arial;}}" + escaped + "}"


def shown(x, y, text, size=12):
    """PDF operators that draw a line."""
    text = str(text).replace("\\", "\\\\").replace("(", r"\(").replace(")", r"\)")
    return f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET\n"


def picture(width, height):
    return f"q {width} 0 0 {height} 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q\n"


def pdf(pages, catalogue="", page="", more=()):
    """Each page is None for a scan, or a list of operators and of (x, y, text) in Courier.

    The first page is object 3, and `more` objects follow the last page's content.
    """
    font = "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>"
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalogue}>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
    ]
    for lines in pages:
        stream = "".join(
            line if isinstance(line, str) else shown(*line) for line in lines or [picture(600, 800)]
        )
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents {len(objects) + 2} 0 R"
            f"/Resources<</Font<</F {font}>>>>{page}>>"
        )
        objects.append(f"<</Length {len(stream)}>>stream\n{stream}\nendstream")
    body = "".join(f"{number} 0 obj\n{item}\nendobj\n" for number, item in enumerate([*objects, *more], 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode("cp1252")


def typeset(paragraphs, leading=14, gap=0, indent=4, height=40, columns=1):
    """Pages for `pdf`, with `height` lines to a column."""
    placed = [[]]
    y = 700
    for paragraph in paragraphs:
        width = 60 // columns - 2
        for line in textwrap.wrap(paragraph, width, initial_indent=" " * indent, break_long_words=False):
            if len(placed[-1]) == height or y < 100:
                placed.append([])
                y = 700
            spaces = (len(placed) - 1) % columns * (width + 4) + len(line) - len(line.lstrip())
            placed[-1].append((72 + COURIER_WIDTH * spaces, y, line.strip()))
            y -= leading
        y -= gap
    return [
        [line for column in placed[at : at + columns] for line in column]
        for at in range(0, len(placed), columns)
    ]
