CREATE TABLE melodies (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    song TEXT,  -- NULL if it belongs to none
    name TEXT NOT NULL,
    source TEXT NOT NULL,  -- the file that it came from, or a remark such as "typed"
    digest TEXT NOT NULL,  -- of that file's bytes; empty once the file no longer holds the melody
    reader INTEGER NOT NULL DEFAULT 1,  -- the version of the readers that made the piece
    label TEXT,  -- the song that the labels last gave, which tells new labels from the same ones again
    fold INTEGER,  -- from the labels
    fields TEXT NOT NULL DEFAULT '{}',  -- JSON: the labels' other columns
    edits TEXT NOT NULL DEFAULT '{}',  -- JSON: the fields that the user has changed
    choices TEXT NOT NULL,  -- JSON
    piece BLOB NOT NULL  -- the whole work
);
CREATE INDEX melodies_by_song ON melodies (song);
CREATE INDEX melodies_by_digest ON melodies (digest);

-- Folders, labels and titles go on using a song's old name after it is renamed or merged.
CREATE TABLE former_songs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    song TEXT NOT NULL
);

-- The user's splits and merges of proposed families, in their order.
CREATE TABLE regroupings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    merges INTEGER NOT NULL,  -- 0 for a split
    members TEXT NOT NULL  -- JSON: the ids of the melodies that were merged, or split off
);

-- Everything here can be computed again.
CREATE TABLE features (
    id INTEGER PRIMARY KEY REFERENCES melodies ON DELETE CASCADE,
    version INTEGER NOT NULL,  -- of the code that made them
    checksum INTEGER NOT NULL,  -- of the piece and choices that they were made from, and of themselves
    forest TEXT NOT NULL,  -- one bar tree a line
    traits BLOB NOT NULL  -- little-endian float32, one row a trait, compressed by zlib
);

-- These two are made when they are first needed. The checksum is of the piece and choices, the code's
-- version and the data.
CREATE TABLE descriptions (
    id INTEGER PRIMARY KEY REFERENCES melodies ON DELETE CASCADE,
    checksum INTEGER NOT NULL,
    data BLOB NOT NULL  -- JSON: the fields that the piece itself holds
);
CREATE TABLE outlines (
    id INTEGER PRIMARY KEY REFERENCES melodies ON DELETE CASCADE,
    checksum INTEGER NOT NULL,
    data BLOB NOT NULL  -- every part's notes, as motifs are sought in them
);

-- The families that were last proposed. The checksum is of all the music, the code's version and the data.
CREATE TABLE groupings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    checksum INTEGER NOT NULL,
    data BLOB NOT NULL
);
