CREATE TABLE melodies (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    song TEXT NOT NULL,
    name TEXT NOT NULL,
    source TEXT NOT NULL,
    digest TEXT NOT NULL,
    fold TEXT,
    piece BLOB NOT NULL,
    choices TEXT
);
