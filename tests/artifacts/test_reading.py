"""Files of each kind, as text."""

import json
import random
import sys
import zipfile
from pathlib import Path

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pypdf import PdfWriter
from pypdf.generic import (
    ArrayObject,
    DecodedStreamObject,
    DictionaryObject,
    NameObject,
    NumberObject,
    TextStringObject,
)

from tracejury.readers._texts import read_texts
from tracejury.trajectory import TracejuryError

FILES = Path(__file__).parent / "files"
SCAN = "q 595 0 0 842 0 0 cm /Im Do Q"
LOGO = "q 60 0 0 60 0 0 cm /Im Do Q"
CUT = "After a long and hard summer for the whole of the industry, our revenue came to"


def read(path):
    notes = []
    return {each.source: each.text for each in read_texts(path, notes.append)}, notes


def written(folder, name, text):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(text.encode())
    return folder / name


def pdf_object(**entries):
    def value(each):
        return {str: NameObject, int: NumberObject}.get(type(each), lambda it: it)(each)

    return DictionaryObject({NameObject(f"/{key}"): value(each) for key, each in entries.items()})


def pdf(path, *pages, password=None, mode=0):
    """A page is its lines, in which a tab parts cells. SCAN and LOGO draw a picture."""
    writer = PdfWriter()
    for lines in pages:
        page, content = writer.add_blank_page(595, 842), DecodedStreamObject()
        font = pdf_object(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica")
        resources = pdf_object(Font=pdf_object(F=font))
        drawn = [each for each in lines if each in (SCAN, LOGO)]
        if drawn:
            image = DecodedStreamObject()
            image.set_data(b"\x80")
            image.update(pdf_object(Subtype="/Image", Width=1, Height=1, BitsPerComponent=8))
            resources.update(pdf_object(XObject=pdf_object(Im=writer._add_object(image))))
        shown = [
            f"BT /F 11 Tf {mode} Tr {50 + 150 * column} {800 - 14 * row} Td ({cell}) Tj ET"
            for row, line in enumerate(each for each in lines if each not in drawn)
            for column, cell in enumerate(line.split("\t"))
        ]
        content.set_data("\n".join([*drawn, *shown]).encode())
        page[NameObject("/Resources")] = resources
        page.replace_contents(content)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(path)
    return path


def test_a_folder_is_read_in_order_without_what_is_private_or_foreign(tmp_path):
    folder = tmp_path / "corpus"
    for name in ("b.md", "A.TXT", "sub/c.py", ".env", ".git/d.md", "node_modules/e.js", "f.xlsx"):
        written(folder, name, name)
    (folder / "out.md").symlink_to(written(tmp_path, "outside.md", "private"))
    (folder / "env.md").symlink_to(folder / ".env")
    (folder / "loop").symlink_to(folder)
    texts, notes = read(folder)
    assert list(texts) == ["A.TXT", "b.md", "sub/c.py"]
    assert [Path(each.split(":")[0]).name for each in notes] == [
        "env.md",
        "f.xlsx",
        "loop",
        "out.md",
    ]
    assert "save it as CSV" in notes[1]


def test_a_byte_order_mark_and_crlf_change_nothing(tmp_path):
    assert read(written(tmp_path, "a.md", "\ufeffOne\r\ntwo"))[0] == {"a.md": "One\ntwo"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.md", "Total: 5 €".encode("utf-16"), "not UTF-8"),
        ("a.md", b" \n", "holds no text"),
        ("a.pdf", b"%PDF-1.7\nnothing more", "damaged, or not a PDF"),
        ("a.docx", b"PK\x03\x04", "damaged, or not a Word document"),
        ("a.docx", b"\xd0\xcf\x11\xe0 and so on", "encrypted"),
        ("a.ipynb", b'{"worksheets": []}', "not a notebook"),
        ("a.html", b"<table><td colspan=50>x" * 30, "nested 20 deep"),
        ("a.odt", b"PK", "save it as DOCX"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(TracejuryError, match=f"{name}: .*{message}"):
        read(tmp_path / name)


def test_html_gives_what_is_shown_and_keeps_apart_what_is_not(tmp_path):
    html = """<style>p {}</style><h2>Sales</h2><p>Up <b>1</b>2%<sup>3</sup> &amp;
        more<p style="display: none">Unseen<p>Seen<!-- remark --><script>x = 5</script>
        <table><tr><th>Area<th>Year<th>Sum<tr><td rowspan=2>North<td>2024<td>5<tr><td>2025<td>6"""
    [sheet] = read_texts(written(tmp_path, "a.html", html), print)
    assert sheet.text.split("\n\n") == [
        "## Sales",
        "Up 12%^3 & more",
        "Seen",
        "| Area | Year | Sum |\n| North | 2024 | 5 |\n| North | 2025 | 6 |",
    ]
    assert sheet.unseen == "Unseen remark"


def test_a_notebook_gives_its_cells_and_outputs(tmp_path):
    outputs = [{"text": ["a\n", "b"]}, {"data": {"text/plain": "0.9", "image/png": "AAAA"}}]
    cells = [
        {"cell_type": "markdown", "source": ["# T\n", "x"]},
        {"cell_type": "code", "source": "f()", "outputs": outputs},
    ]
    assert read(written(tmp_path, "n.ipynb", json.dumps({"cells": cells})))[0] == {
        "n.ipynb, cell 1": "# T\nx",
        "n.ipynb, cell 2": "f()",
        "n.ipynb, output of cell 2": "a\nb\n\n0.9",
    }


def test_a_pdfs_line_and_page_breaks_part_no_sentence_or_figure(tmp_path):
    first = [
        "In the year that has just ended, the income of the whole group came to $4.2",
        "million, and the number of the people who work in its ware-",
        "houses and in its shops all over the country went up by as many as",
        "1",
    ]
    texts, _ = read(pdf(tmp_path / "a.pdf", first, ["120 people. That is all.", "Page 2 of 2"]))
    assert "$4.2 million" in texts["a.pdf, page 1"]
    assert "warehouses" in texts["a.pdf, page 1"]
    assert texts["a.pdf, page 1"].endswith("as many as 120 people.")
    assert texts["a.pdf, page 2"] == "That is all."


@pytest.mark.parametrize("name", ["right.pdf", "right.docx"])
def test_a_table_from_libreoffice_keeps_its_rows(name):
    assert "| Liege | 301,000 | 6.4% | €4.45 |" in "".join(read(FILES / name)[0].values())


@pytest.mark.parametrize("rest", ["$4.2 million, a record.", "USD 4.2 million, a record."])
@pytest.mark.parametrize("foot", ["Acme Ltd, confidential", "Acme Ltd. Page {} of 2"])
def test_a_running_head_or_foot_parts_no_sentence(tmp_path, rest, foot):
    pages = ["Report", CUT, foot.format(1)], ["Report", rest, "The end.", foot.format(2)]
    first, second = read(pdf(tmp_path / "a.pdf", *pages))[0].values()
    assert first.split("\n\n") == ["# Report", f"{CUT} {rest}", foot.format(1)]
    assert second == "The end."


@pytest.mark.parametrize("repeated", [[], ["Depot\tParcels"]])
def test_a_table_keeps_its_header_on_later_pages(tmp_path, repeated):
    first = ["Depot\tParcels", "Ghent\t468", "Liege\t301"]
    pages = first, [*repeated, "Mons\t120", "Namur\t95"], [*repeated, "Spa\t14"]
    texts = list(read(pdf(tmp_path / "a.pdf", *pages, ["Site\t2025", "Ath\t7"]))[0].values())
    assert texts[2:] == ["| Depot | Parcels |\n| Spa | 14 |", "| Site | 2025 |\n| Ath | 7 |"]


def test_a_stamp_does_not_hide_a_scan_and_an_ocr_layer_is_read(tmp_path):
    stamp = "Envelope ID: 3F2A9C1E-7B4D-4E8A-9C21-5D6E7F8A9B0C"
    with pytest.raises(TracejuryError, match="no text layer"):
        read(pdf(tmp_path / "a.pdf", [SCAN, stamp], [SCAN, stamp]))
    [note] = read(pdf(tmp_path / "b.pdf", [LOGO, "Text."], [SCAN, stamp]))[1]
    assert "page 2 not read" in note
    with_ocr = pdf(tmp_path / "c.pdf", [SCAN, "Text."], mode=3)
    assert read(with_ocr) == ({"c.pdf, page 1": "Text."}, [])


def test_a_damaged_page_is_named(tmp_path):
    writer = PdfWriter(pdf(tmp_path / "a.pdf", ["One."], ["Two."]))
    stream = writer.pages[1]["/Contents"].get_object()
    stream.set_data(b"x\x9c" + b"\xff" * 40)
    stream.update(pdf_object(Filter="/FlateDecode"))
    writer.write(tmp_path / "b.pdf")
    texts, [note] = read(tmp_path / "b.pdf")
    assert texts == {"b.pdf, page 1": "One."}
    assert "page 2 damaged" in note


def test_a_forms_fields_are_read(tmp_path):
    writer = PdfWriter(pdf(tmp_path / "a.pdf", ["Fill in."]))
    field = pdf_object(FT="/Tx", T=TextStringObject("Revenue"), V=TextStringObject("$5"))
    writer.pages[0].update(pdf_object(Annots=ArrayObject([pdf_object(Parent=field)])))
    writer.write(tmp_path / "b.pdf")
    assert read(tmp_path / "b.pdf")[0] == {"b.pdf, page 1": "Fill in.\n\nRevenue: $5"}


def test_a_scanned_or_encrypted_pdf_says_so(tmp_path):
    with pytest.raises(TracejuryError, match=r"no text layer.*OCR"):
        read(pdf(tmp_path / "a.pdf", [SCAN], [SCAN]))
    with pytest.raises(TracejuryError, match="encrypted; save a copy without the password"):
        read(pdf(tmp_path / "b.pdf", ["Text."], password="open sesame"))
    texts, [note] = read(pdf(tmp_path / "c.pdf", ["Text."], [SCAN], []))
    assert list(texts) == ["c.pdf, page 1"]
    assert "page 2 not read" in note
    assert read(pdf(tmp_path / "d.pdf", ["Text."], password=""))[0] == {"d.pdf, page 1": "Text."}


def test_a_docx_reads_as_with_its_changes_accepted(tmp_path):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Head"
    document.add_heading("Costs", 2)
    changed = f"""<w:p {nsdecls("w")}><w:r><w:t>It is </w:t></w:r>
        <w:del><w:r><w:delText>5</w:delText></w:r></w:del><w:ins><w:r><w:t>6</w:t></w:r></w:ins>
        <w:r><w:rPr><w:vanish/></w:rPr><w:t>Unseen</w:t></w:r>
        <w:r><w:pict><w:txbxContent><w:p><w:r><w:t>Box</w:t></w:r></w:p></w:txbxContent></w:pict>
        </w:r></w:p>"""
    document.paragraphs[-1]._p.addnext(parse_xml(changed))
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, "ab", strict=True):
        cell.text = text
    document.add_paragraph("End", style="List Bullet")
    notes = f"<w:footnotes {nsdecls('w')}><w:footnote><w:p><w:r><w:t>Note</w:t></w:r></w:p>"
    part = docx.opc.part.Part(
        docx.opc.packuri.PackURI("/word/footnotes.xml"),
        docx.opc.constants.CONTENT_TYPE.WML_FOOTNOTES,
        f"{notes}</w:footnote></w:footnotes>".encode(),
    )
    document.part.relate_to(part, docx.opc.constants.RELATIONSHIP_TYPE.FOOTNOTES)
    document.save(tmp_path / "a.docx")
    body, header, footnotes = read_texts(tmp_path / "a.docx", print)
    assert body.text.split("\n\n") == ["## Costs", "It is 6", "Box", "| a | b |", "- End"]
    assert (body.unseen, header.text, footnotes.text) == ("Unseen", "Head", "Note")


def test_a_zip_bomb_is_not_unpacked(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bomb:
        bomb.writestr("word/document.xml", bytes(50_000_001))
    with pytest.raises(TracejuryError, match="unpacks to more than"):
        read(tmp_path / "a.docx")


def test_without_the_extra_the_message_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdf", None)
    monkeypatch.delitem(sys.modules, "tracejury.readers._texts._pdf", raising=False)
    with pytest.raises(TracejuryError, match=r"pip install '\.\[documents\]'"):
        read(FILES / "right.pdf")


@pytest.mark.parametrize("name", ["right.pdf", "right.docx"])
def test_a_damaged_file_loses_no_text_in_silence(tmp_path, name):
    chance, outcomes, whole = random.Random(0), set(), read(FILES / name)[0]
    for _ in range(25):
        data = bytearray((FILES / name).read_bytes())
        at = chance.randrange(len(data) // chance.choice([1, 10]))
        data[at : at + chance.choice([1, 50, 9000])] = chance.randbytes(1)
        (tmp_path / name).write_bytes(data)
        try:
            texts, notes = read(tmp_path / name)
        except TracejuryError as error:
            outcomes.add(str(error).split(": ")[0])
        else:
            assert texts == whole or "damaged" in "".join(notes)
    assert outcomes == {str(tmp_path / name)}


def test_no_tag_soup_loses_the_text_before_it(tmp_path):
    chance = random.Random(0)
    pieces = "<table>|</table>|<tr>|<td colspan=9>|</td>|<p hidden>|<pre>|<![|<!--|<li>|x|&#0;|<"
    for _ in range(200):
        soup = "".join(chance.choices(pieces.split("|"), k=12))
        assert read(written(tmp_path, "a.html", f"Start {soup}"))[0]["a.html"].startswith("Start")
