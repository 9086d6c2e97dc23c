CREATE TABLE melodies (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    song TEXT NOT NULL,
    name TEXT NOT NULL,
    source TEXT NOT NULL,  -- the file that it came from, or a remark such as "typed"
    digest TEXT NOT NULL,  -- follows the content, so a file added twice is recognised
    fold INTEGER,  -- from the labels
    choices TEXT NOT NULL,  -- JSON
    piece BLOB NOT NULL
);
CREATE INDEX melodies_by_song ON melodies (song);
CREATE INDEX melodies_by_digest ON melodies (digest);

-- Everything here can be computed again.
CREATE TABLE sketches (
    id INTEGER PRIMARY KEY REFERENCES melodies ON DELETE CASCADE,
    forest TEXT NOT NULL,  -- one bar tree a line
    line BLOB NOT NULL  -- little-endian float32, one row a trait
);
