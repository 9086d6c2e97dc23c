"""Recordings as queries and variations. All the singing is simulated."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

from scoreseek.cli.main import commands
from scoreseek.engine.project import Project
from scoreseek.errors import InputError
from tests import singer
from tests.singer import noise, sing, write

SONGS = {
    "Twinkle": "CCGG|AAG2|FFEE|DDC2|GGFF|EED2|GGFF|EED2|",
    "Jacques": "CDEC|CDEC|EFG2|EFG2|G/A/G/F/EC|G/A/G/F/EC|CG,C2|CG,C2|",
    "Joy": "EEFG|GFED|CCDE|E>DD2|DDEC|DE/F/EC|DE/F/ED|CDG,2|",
    "Saints": "CEFG4|CEFG4|CEFG2E2|C2E2D4|",
}
JOY, MINOR = "EEFG|GFED|CCDE|", "A,EDF|E2CA,|B,DCB,|A,G,A,2|"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with Project(tmp_path_factory.mktemp("sung") / "songs.scoreseek", create=True) as project:
        for song, tune in SONGS.items():
            project.melodies.add(f"M:4/4\nL:1/4\n{tune}", song=song)
        yield project


def heard(samples):
    from scoreseek.engine.singing import Recording, Transcript, opened
    from scoreseek.melody.singing.curve import track

    return opened(Transcript.of(Recording(samples, track(samples))))


def answer(project, query):
    ranking = project.melodies.identify(query)
    return None if ranking.none_of_these else ranking.candidates[0].song


def steps(pitches):
    return np.diff(list(pitches)).tolist()


def melodies(*arguments):
    return CliRunner().invoke(commands, ["melodies", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize("suffix", singer.CODECS)
def test_each_format_gives_the_notes_that_were_sung(tmp_path, suffix):
    result = melodies("notes", write(tmp_path / f"take{suffix}", sing("EEFG|GF", shift=-5.2)), "--json")
    assert (result.exit_code, result.stderr) == (0, "")
    (read,) = json.loads(result.stdout)
    assert [pitch for _, _, pitch in read["melody"]] == [59, 59, 60, 62, 62, 60]
    assert len({length for _, length, _ in read["melody"][:-1]}) == 1


@pytest.mark.parametrize(
    "manner",
    [
        {"drift": -1.6, "quarter": 0.3},
        {"vibrato": 0.9, "quarter": 0.65},
        {"shift": 35, "partials": singer.WHISTLE, "quarter": 0.3},
        {"shift": 14, "partials": singer.FIDDLE, "quarter": 0.13},
    ],
    ids=["going flat", "wide vibrato", "high whistling", "quick fiddle"],
)
def test_the_song_and_its_notes_are_found_however_it_is_performed(project, manner):
    query = heard(sing(JOY, **manner))
    assert (answer(project, query), query.melody.warnings) == ("Joy", ())
    assert steps(note.pitch for note in query.melody.notes) == steps(singer.pitches_of(JOY))


@pytest.mark.parametrize(
    "spoil",
    [
        lambda sound: [np.append(0.9, sound * 0.001)],
        lambda sound: [(sound * 30).clip(-1, 1)],
        lambda sound: [sound * 0.02 + 0.2],
        lambda sound: [sound, -sound],
        lambda sound: [np.pad(sound, 8000) + 0.02 * np.sin(np.arange(len(sound) + 16_000) * np.pi / 80)],
    ],
    ids=["faint, after a click", "clipped", "an offset", "one channel inverted", "mains hum"],
)
def test_a_poor_recording_gives_the_notes_of_a_clean_one(project, tmp_path, spoil):
    channels = np.array(spoil(sing("EFGE|DC", shift=0, quarter=0.3)), np.float32)
    melody = project.melodies.open(write(tmp_path / "take.wav", channels, 96_000, codec="pcm_s24le")).melody
    assert [note.pitch for note in melody.notes] == singer.pitches_of("EFGE|DC")


@pytest.mark.parametrize(
    ("tune", "song"),
    [
        ("DDEC|DE/F/EC|DE/F/ED|CDG,2|", "Joy"),
        ("CCGG|A,A,G,2|FFEE|DDC2|", "Twinkle"),
        ("C^F_B,E|_AD^Gz|B,F_E2|A^C", None),
    ],
    ids=["from the middle", "high notes an octave down", "no song"],
)
def test_what_is_sung_need_not_be_the_opening_as_written(project, tune, song):
    assert answer(project, heard(sing(tune, quarter=0.35))) == song


@pytest.mark.parametrize("most_notes", [1000, 60], ids=["every voice", "the promising voices"])
def test_the_curve_is_matched_against_libraries(project, monkeypatch, most_notes):
    from scoreseek.engine.melodies.voice_ranking import Songs
    from scoreseek.matching.lines import line_of
    from scoreseek.matching.shelf import Shelf
    from scoreseek.melody.files import read_text
    from scoreseek.melody.singing import review, voices

    monkeypatch.setattr(voices, "MOST_NOTES", most_notes)
    monkeypatch.setattr(review, "_FEWEST", 1)
    tunes = [*SONGS.values(), MINOR]
    shelf = Shelf.of([[line_of(read_text(f"L:1/4\n{tune}").voices[0])] for tune in tunes])
    library, query = Songs(shelf, "Work {}".format), heard(sing(MINOR, quarter=0.3, drift=1))
    ranking = project.melodies.identify(query, libraries=[library])
    assert (ranking.candidates[0].song, ranking.none_of_these) == ("Work 4", False)
    assert answer(project, query) is None


def test_an_inner_part_is_found_by_the_curve_when_its_notes_are_rounded_wrongly(tmp_path):
    from dataclasses import replace

    query = heard(sing(MINOR, quarter=0.3))
    wrong = [replace(note, pitch=60 + 5 * (i % 3)) for i, note in enumerate(query.melody.notes)]
    query = replace(query, melody=replace(query.melody, notes=tuple(wrong)))
    with Project(tmp_path / "scores.scoreseek", create=True) as project:
        project.melodies.add("L:1/4\nV:1\ne'2d'2|c'2b2|a2e'2|d'2c'2|\nV:2\n" + MINOR, song="Duet")
        project.melodies.add(f"L:1/4\n{JOY}", song="Joy")
        assert answer(project, query) == "Duet"


def test_hardly_sung_sound_is_called_speech_only_if_no_song_fits(project):
    from dataclasses import replace

    known, unknown = (replace(heard(sing(it, quarter=0.3)).work, speech=-2) for it in (JOY, MINOR))
    assert project.melodies.identify(known).warnings == ()
    assert project.melodies.identify(unknown).warnings == ("It may be speech: few pitches are held.",)


def test_a_long_recording_that_fits_no_song_is_said_to_need_a_stretch(project):
    from scoreseek.engine.singing import Recording, Transcript

    one = heard(sing(MINOR, quarter=0.3)).work.recording
    tape = Transcript.of(Recording(np.tile(one.samples, 7), sum([one.curve] * 6, one.curve)))
    assert project.melodies.identify(tape).warnings == ("It may hold several tunes: pick a stretch.",)


def test_a_melody_scores_the_same_wherever_it_lies_among_others(project):
    from scoreseek.melody.singing.fitting import Fitter

    tunes = [entry.features.traits for entry in project.melodies.collection().entries.values()]
    (lattice,) = heard(sing(JOY, quarter=0.3)).work.lattices
    alone = [Fitter([tune]).scores(lattice)[0] for tune in tunes]
    assert Fitter(tunes * 30).scores(lattice) == pytest.approx(alone * 30, abs=1e-3)


def test_the_explanation_is_of_the_path_that_ranked_it(project):
    ranking = project.melodies.identify(heard(sing("GFED|CCDE|E>DD2|", shift=2, quarter=0.35)))
    first, second = ranking.candidates[:2]
    explanation = project.melodies.explain(ranking, first.song, second.song)
    assert (explanation.first.pairs, explanation.first.transposition) == (tuple(enumerate(range(4, 15))), 2)
    assert explanation.unit == "nats"
    assert sum(explanation.bar_shares) == pytest.approx(first.score - second.score, abs=1e-3)


def test_mending_notes_changes_the_notes_and_the_ranking(project):
    from scoreseek.engine.singing import opened

    query = heard(sing("EEF_B|GFE^G|DCCDE|", shift=0, quarter=0.3))
    mended = opened(query.work.mended(3, -3).mended(7, None))
    assert [note.pitch for note in mended.melody.notes] == singer.pitches_of(JOY)
    scores = [{c.song: c.score for c in project.melodies.identify(q).candidates} for q in (query, mended)]
    assert scores[1]["Joy"] > scores[0]["Joy"] + 2
    assert answer(project, mended) == "Joy"


def test_a_stretch_of_a_long_recording_is_picked_and_speech_is_passed_over(project, tmp_path):
    parts = singer.speak(2), noise(2.6, 0.002), sing(JOY, quarter=0.3), sing("CDEC|CDEC|EFG2|", quarter=0.3)
    tape = write(tmp_path / "tape.flac", np.concatenate(parts), 16_000, "mono")
    for seconds, song in (((0, 9), "Joy"), ((9, 99), "Jacques")):
        result = melodies("identify", project.path, tape, "--seconds", *seconds, "--json")
        assert json.loads(result.stdout)[0]["candidates"][0]["song"] == song
    assert "not within the recording's 13.0 seconds" in melodies("notes", tape, "--seconds", 20, 30).stderr


def test_a_recording_is_a_variation_and_only_its_notes_are_stored(tmp_path):
    for song in ("Joy", "Jacques"):
        write(tmp_path / "tapes" / song / "take.wav", sing(SONGS[song][:19], quarter=0.3), 16_000, "mono")
    assert melodies("add", tmp_path / "new.scoreseek", tmp_path / "tapes").exit_code == 0
    with Project(tmp_path / "new.scoreseek") as project:
        assert project.melodies.identify("L:1/4\nBBcd|dcBA|GGAB|").candidates[0].song == "Joy"
        assert len(project.melodies.work(1).to_bytes()) < 1000
        assert project.melodies.melody(1).warnings == ()


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        (np.zeros(16_000, np.float32), "it is silent"),
        (noise(0.01), "it is silent"),
        (noise(2), "only noise"),
        (singer.speak(2), "sounds like speech"),
        (singer.speak(2, glide=0.3), "sounds like speech"),
        (sing("C4"), "too little is heard"),
    ],
    ids=["silence", "a click", "noise", "speech", "a monotone", "one note"],
)
def test_sound_that_holds_no_tune_gets_a_plain_message(project, tmp_path, samples, message):
    with pytest.raises(InputError, match=message):
        project.melodies.identify(write(tmp_path / "take.wav", samples, 16_000, "mono"))


@pytest.mark.parametrize(
    ("suffix", "options"),
    [
        *((suffix, {}) for suffix in singer.CODECS),
        (".mp3", {"write_xing": "0"}),
        (".aiff", {"codec": "pcm_s16be"}),
    ],
)
def test_a_file_is_known_to_be_cut_wherever_that_happened(tmp_path, suffix, options):
    from scoreseek.melody.singing.audio import decode

    data = write(tmp_path / f"take{suffix}", sing(JOY, quarter=0.2), 16_000, "mono", **options).read_bytes()
    assert decode(data)[1]
    for share in (0.01, 0.3, 0.61, 0.87):
        try:
            assert not decode(data[: int(len(data) * share) | 1])[1]
        except InputError as error:
            assert "cut short" in str(error)


@pytest.mark.parametrize(("share", "status"), [(0.7, 0), (0.15, 1)])
def test_a_cut_file_is_named_as_such_and_read_as_far_as_it_goes(tmp_path, share, status):
    path = write(tmp_path / "take.wav", sing(JOY, quarter=0.3), 16_000, "mono")
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    result = melodies("notes", path)
    assert (result.exit_code, "cut short" in result.stderr) == (status, True)


def test_a_tag_in_an_old_encoding_does_no_harm(tmp_path):
    from scoreseek.melody.singing.audio import decode

    data = write(tmp_path / "take.wav", noise(0.5)).read_bytes()
    assert b"Lavf" in data
    assert len(decode(data.replace(b"Lavf", "Büro".encode("latin-1")))[0]) == 8000


def test_a_playlist_is_not_followed_whatever_its_name(project, tmp_path):
    write(tmp_path / "other.wav", sing("CDEF", quarter=0.3), 16_000, "mono")
    (tmp_path / "list.mp3").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.MonkeyPatch.context() as patch, pytest.raises(InputError, match="not a recording"):
        patch.chdir(tmp_path)
        project.melodies.identify(tmp_path / "list.mp3")


def test_a_recording_past_the_limit_is_refused(project, tmp_path):
    import wave

    with wave.open(str(tmp_path / "long.wav"), "wb") as file:
        file.setparams((1, 1, 1000, 0, "NONE", ""))
        file.writeframes(bytes(11 * 60 * 1000))
    with pytest.raises(InputError, match="more than 10 minutes"):
        project.melodies.identify(tmp_path / "long.wav")


def test_listening_in_pieces_gives_the_curve_of_the_whole_and_ends_after_a_pause():
    from scoreseek.engine.singing import Listener
    from scoreseek.melody.singing.curve import track

    listener, sound = Listener(48_000), singer.raw(sing(JOY, quarter=0.3), 48_000)
    for start in range(0, len(sound), 50_000):
        listener.hear(sound[start : start + 50_000])
        recording = listener.recording()
        assert not listener.finished
    np.testing.assert_allclose(recording.curve.heard, track(recording.samples).heard, atol=0.05)
    listener.hear(bytes(6 * 48_000))
    listener.recording()
    assert listener.finished
