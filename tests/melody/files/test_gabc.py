from scoreseek.engine.melodies.fields import fields_of
from scoreseek.melody.files import read_pieces, read_text
from scoreseek.melody.files.gabc import read_gabc


def pitches(work):
    return " ".join(str(note.spelling) for note in work.voices[0].notes)


def test_a_gabc_file_gives_its_header_words_and_notes(tmp_path):
    text = """name: Ave;\r\noffice-part:Antiphona;\r\nmode: 1;\r\n% a remark\r\n%%\r
(c4) A(ixdh!iv)ve,(i.) *(,) <i>c<sp>'ae</sp></i>(i_[oh:h])li(hGF) (z0::c3) gra(hsss|ta)tia(ev.e+) (::)"""
    (path := tmp_path / "ave.gabc").write_bytes(text.encode())
    (work,) = read_pieces(path)
    assert pitches(work) == "D4 A4 B♭4 B♭4 B4 A4 G4 F4 C5 C5 C5 G4"
    assert fields_of(work) == {"title": "Ave", "genre": "Antiphona", "mode": "1", "words": "Ave, cǽli gratia"}
    assert work.voices[0].unmeasured


def test_clefs():
    assert pitches(read_gabc("(f3) a(hf) (cb3) b(gygh) c(g)")) == "F4 D4 B4 C5 B♭4"


def test_notes_before_a_clef_are_refused(tmp_path):
    (path := tmp_path / "bare.gabc").write_text("name: Bare;\n%%\nA(fg)")
    assert "before any clef" in str(read_pieces(path)[0])


def test_volpiano_is_read_from_files_and_as_typed(tmp_path):
    (path := tmp_path / "office.volpiano").write_text("Ave Maria\n1---f--gh---4\n\n1---d--c---3\n")
    assert [(work.title, pitches(work)) for work in read_pieces(path)] == [
        ("Ave Maria", "F4 G4 A4"),
        ("office 2", "D4 C4"),
    ]
    assert pitches(read_text("1---f--gh")) == "F4 G4 A4"
