"""Workbooks and archives, written by hand so that a test chooses every tag."""

import io
import zipfile
from xml.sax.saxutils import escape

import openpyxl

SCHEMAS = "http://schemas.openxmlformats.org"
MAIN = f'xmlns="{SCHEMAS}/spreadsheetml/2006/main"'
KINDS = f"{SCHEMAS}/officeDocument/2006/relationships"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    body = io.BytesIO()
    with zipfile.ZipFile(body, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return body.getvalue()


def saved(book):
    body = io.BytesIO()
    book.save(body)
    return body.getvalue()


def by_openpyxl(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def relationships(**targets):
    links = "".join(f'<Relationship Id="{k}" Type="{KINDS}/{k}" Target="{v}"/>' for k, v in targets.items())
    return f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{links}</Relationships>'


def xlsx_parts(rows, strings="", formats=()):
    """`rows` and `strings` are XML. Style n has the nth of `formats`, counting from 1."""
    codes = "".join(
        f'<numFmt numFmtId="{200 + n}" formatCode="{escape(code, {chr(34): "&quot;"})}"/>'
        for n, code in enumerate(formats)
    )
    styles = "".join(f'<xf numFmtId="{200 + n}"/>' for n in range(len(formats)))
    return {
        "_rels/.rels": relationships(officeDocument="xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": relationships(
            worksheet="worksheets/sheet1.xml", sharedStrings="sharedStrings.xml", styles="styles.xml"
        ),
        "xl/workbook.xml": f'<workbook {MAIN} xmlns:r="{KINDS}">'
        '<sheets><sheet name="Data" sheetId="1" r:id="worksheet"/></sheets></workbook>',
        "xl/styles.xml": f"<styleSheet {MAIN}><numFmts>{codes}</numFmts>"
        f'<cellXfs><xf numFmtId="0"/>{styles}</cellXfs></styleSheet>',
        "xl/sharedStrings.xml": f"<sst {MAIN}>{strings}</sst>",
        "xl/worksheets/sheet1.xml": f"<worksheet {MAIN}><sheetData>{rows}</sheetData></worksheet>",
    }


def xlsx_row(*cells):
    """A cell is XML, or a text."""
    inline = '<c t="inlineStr"><is><t>{}</t></is></c>'
    return f"<row>{''.join(c if c.startswith('<') else inline.format(escape(c)) for c in cells)}</row>"


def ods(rows, manifest=""):
    return zipped(
        {
            "META-INF/manifest.xml": f"<manifest:manifest>{manifest}</manifest:manifest>",
            "content.xml": "<office:document-content><office:body><office:spreadsheet>"
            f'<table:table table:name="Data">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        }
    )


def ods_row(*cells, repeats=1):
    plain = "<table:table-cell><text:p>{}</text:p></table:table-cell>"
    content = "".join(cell if cell.startswith("<") else plain.format(cell) for cell in cells)
    return f'<table:table-row table:number-rows-repeated="{repeats}">{content}</table:table-row>'
