CREATE TABLE books (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    origin TEXT NOT NULL UNIQUE,  -- the folder, file or manifest that its pages came from
    title TEXT NOT NULL
);

CREATE TABLE pages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    book INTEGER NOT NULL REFERENCES books ON DELETE CASCADE,
    identity TEXT NOT NULL,  -- follows the content, so that a page is known again wherever it lies
    name TEXT NOT NULL,
    label TEXT NOT NULL,
    source TEXT NOT NULL,  -- JSON
    nearby TEXT,  -- the file's path from the project's folder, for when both have moved
    transcription TEXT NOT NULL DEFAULT '',  -- from the .agnostic file, one staff a line
    unplaced TEXT NOT NULL DEFAULT '',  -- those of its lines that fit no staff
    turns INTEGER NOT NULL DEFAULT 0,  -- quarter turns clockwise
    width INTEGER,  -- of the turned page; NULL until its staves have been looked for
    height INTEGER
);
CREATE INDEX pages_by_book ON pages (book);

CREATE TABLE staves (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    page INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
    position INTEGER NOT NULL,  -- reading order, from 1
    path BLOB NOT NULL,  -- JSON, compressed with zlib
    lines INTEGER NOT NULL,
    written INTEGER NOT NULL,
    drawn INTEGER NOT NULL DEFAULT 0,  -- whether the user made or changed it
    corrected BLOB,  -- the reading as the user has edited it
    confirmed INTEGER NOT NULL DEFAULT 0  -- whether the user vouches for all of that reading
);
CREATE INDEX staves_by_page ON staves (page, position);

-- One row for each written staff. Everything here can be computed again.
CREATE TABLE readings (
    id INTEGER PRIMARY KEY REFERENCES staves ON DELETE CASCADE,
    model TEXT NOT NULL,  -- the digest of the model that read the staff
    runs_on INTEGER NOT NULL,  -- whether a custos points to more music
    transcribed BLOB,  -- the staff's line of the transcription, laid on its columns
    recognised BLOB NOT NULL
);
CREATE INDEX readings_by_model ON readings (model);

CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    page INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
    box TEXT,  -- JSON, in page pixels; NULL for the whole page
    text TEXT NOT NULL  -- empty for a bare bookmark
);
CREATE INDEX notes_by_page ON notes (page);

CREATE TABLE searches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    query TEXT NOT NULL,
    tolerance INTEGER NOT NULL,
    name TEXT  -- NULL for an entry of the history
);

CREATE TABLE models (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    data BLOB NOT NULL
);
