CREATE TABLE books (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    title TEXT NOT NULL,
    library TEXT NOT NULL DEFAULT '',
    siglum TEXT NOT NULL DEFAULT '',
    shelfmark TEXT NOT NULL DEFAULT '',
    credit TEXT NOT NULL DEFAULT '',  -- where it is empty, each page's source gives its own
    rights TEXT NOT NULL DEFAULT '',
    model TEXT  -- the key of its own recogniser; NULL for the project's
);

CREATE TABLE pages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    book INTEGER NOT NULL REFERENCES books ON DELETE CASCADE,
    position INTEGER NOT NULL DEFAULT 0,  -- reading order within the book
    name TEXT NOT NULL,
    source TEXT NOT NULL,  -- JSON
    nearby TEXT,  -- the file's path from the project's folder, for when both have moved
    digest TEXT NOT NULL DEFAULT '',  -- of the file, or a canvas and its image's address
    transcription TEXT NOT NULL DEFAULT '',  -- from the .agnostic file, one staff a line
    aside INTEGER NOT NULL DEFAULT 0,  -- whether its image is gone, and only the user's work is kept

    label TEXT NOT NULL,
    labelled INTEGER NOT NULL DEFAULT 0,  -- whether the user wrote the label
    turns INTEGER NOT NULL DEFAULT 0,  -- quarter turns clockwise
    arranged INTEGER NOT NULL DEFAULT 0,  -- whether the user turned it or reordered its staves
    searched_anyway INTEGER NOT NULL DEFAULT 0,  -- whether the user wants its hits, legible or not

    -- The rest is derived.
    to_find INTEGER NOT NULL DEFAULT 1,  -- whether its staves are still to be looked for
    model TEXT NOT NULL DEFAULT '',  -- the digest of the model that read it
    reader INTEGER NOT NULL DEFAULT 0,  -- the version of the code that did
    width INTEGER,  -- of the turned page; NULL until it has been read
    height INTEGER,
    miniature BLOB,  -- 32 x 32 grey pixels
    legible INTEGER NOT NULL DEFAULT 1,
    warning TEXT NOT NULL DEFAULT '',
    unplaced TEXT NOT NULL DEFAULT ''  -- the lines of the transcription that fit no staff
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
    fixes TEXT,  -- JSON: the changes in `corrected`, as long as all came from fixing many symbols at once
    confirmed INTEGER NOT NULL DEFAULT 0  -- whether the user vouches for all of that reading
);
CREATE INDEX staves_by_page ON staves (page, position);
CREATE INDEX written_staves ON staves (written);

-- Where the user has deleted a staff, or moved one from, so that it is not found there again.
CREATE TABLE deleted_staves (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    page INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
    path BLOB NOT NULL,
    lines INTEGER NOT NULL
);
CREATE INDEX deleted_staves_by_page ON deleted_staves (page);

-- One row for each written staff. Derived.
CREATE TABLE readings (
    id INTEGER PRIMARY KEY REFERENCES staves ON DELETE CASCADE,
    runs_on INTEGER NOT NULL,  -- whether a custos points to more music
    openings TEXT NOT NULL DEFAULT '',  -- the columns where another voice seems to begin
    transcribed BLOB,  -- the staff's line of the transcription, laid on its columns
    recognised BLOB NOT NULL
);
CREATE INDEX reading_ids ON readings (id);  -- lists them without reading the large rows

-- The ink of each staff that was read, to compare its symbols with the rest of the book. Derived.
CREATE TABLE tracings (
    id INTEGER PRIMARY KEY REFERENCES readings ON DELETE CASCADE,
    digest TEXT NOT NULL,  -- of the ink and of what the recogniser read
    adapted_to TEXT NOT NULL DEFAULT '',  -- the digest of the staves and the code that adapted `recognised`
    ink BLOB NOT NULL,  -- JPEG
    unadapted BLOB  -- what the recogniser read, if `recognised` differs
);
CREATE INDEX tracing_digests ON tracings (id, digest, adapted_to);

CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    page INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
    box TEXT,  -- JSON, in page pixels; NULL for the whole page
    text TEXT NOT NULL,  -- empty for a bare bookmark
    query TEXT,  -- if it is a verdict on a hit of that query
    accepted INTEGER NOT NULL DEFAULT 0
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
