CREATE TABLE books (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    origin TEXT NOT NULL UNIQUE,  -- the folder, file or manifest that its pages came from
    title TEXT NOT NULL
);

CREATE TABLE pages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    book INTEGER NOT NULL REFERENCES books ON DELETE CASCADE,
    identity TEXT NOT NULL UNIQUE,  -- follows the content, so a page added twice is recognised
    name TEXT NOT NULL,
    label TEXT NOT NULL,
    source TEXT NOT NULL,  -- JSON
    turns INTEGER NOT NULL DEFAULT 0,  -- quarter turns clockwise
    transcription TEXT,  -- from the .agnostic file, one staff a line
    paired INTEGER NOT NULL DEFAULT 0,  -- whether its lines have been given to the staves
    width INTEGER,  -- of the turned page; NULL until its staves have been looked for
    height INTEGER
);
CREATE INDEX pages_by_book ON pages (book);

CREATE TABLE staves (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    page INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
    position INTEGER NOT NULL,  -- reading order, from 1
    geometry TEXT NOT NULL,  -- JSON
    drawn INTEGER NOT NULL DEFAULT 0,  -- whether the user made or moved it
    confirmed TEXT  -- the tokens that the user or a transcription vouches for
);
CREATE INDEX staves_by_page ON staves (page, position);

-- Everything here can be computed again.
CREATE TABLE readings (
    id INTEGER PRIMARY KEY REFERENCES staves ON DELETE CASCADE,
    model TEXT NOT NULL,  -- the digest of the model that read the staff; empty if none has
    recognised BLOB NOT NULL,
    certain BLOB  -- the confirmed tokens at their places on the staff
);

CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    page INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
    box TEXT,  -- JSON, in page pixels; NULL for the whole page
    text TEXT NOT NULL
);
CREATE INDEX notes_by_page ON notes (page);

CREATE TABLE searches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    query TEXT NOT NULL,
    name TEXT  -- NULL for an entry of the history
);

CREATE TABLE models (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    data BLOB NOT NULL
);
