-- The works that the user has made, or has changed from a proposal.
CREATE TABLE works (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    title TEXT NOT NULL,
    composer TEXT NOT NULL,
    incipit TEXT NOT NULL,  -- the first words
    reduction INTEGER NOT NULL,  -- by which the modern score divides every length
    transposition INTEGER NOT NULL  -- semitones
);

CREATE TABLE voices (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- in the order of the score
    work INTEGER NOT NULL REFERENCES works ON DELETE CASCADE,
    name TEXT NOT NULL
);
CREATE INDEX voices_by_work ON voices (work);

CREATE TABLE spans (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- in the order of the music
    voice INTEGER NOT NULL REFERENCES voices ON DELETE CASCADE,
    staff INTEGER NOT NULL REFERENCES staves ON DELETE CASCADE,
    start REAL,  -- columns of the staff's strip; NULL for its ends
    stop REAL
);
CREATE INDEX spans_by_voice ON spans (voice);
CREATE INDEX spans_by_staff ON spans (staff);

-- What the user, as editor, has put at a symbol.
CREATE TABLE markings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    staff INTEGER NOT NULL REFERENCES staves ON DELETE CASCADE,
    start REAL NOT NULL,
    stop REAL NOT NULL,
    kept INTEGER NOT NULL,  -- whether it stays as it is read, whatever the other voices say
    inflection INTEGER NOT NULL,  -- an editorial accidental, in semitones
    words TEXT NOT NULL  -- sung from this note on
);
CREATE INDEX markings_by_staff ON markings (staff);

-- The rest is derived. It refers to staves without a foreign key, so that no undo has to pass through it.

CREATE TABLE proposals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    maker TEXT NOT NULL,  -- the version of the method, and the digests of the models that read the staves
    voices TEXT NOT NULL  -- JSON: for each voice, the checksum of its readings and its spans
);

-- A staff's reading as the other voices of its work would have it. Only the search index uses it.
CREATE TABLE mendings (
    id INTEGER PRIMARY KEY,  -- the staff's
    basis BLOB NOT NULL,  -- the reading that was mended; with any other, the row is void
    mended BLOB NOT NULL
);
