-- What PostgreSQL has beside the migrations. It runs once, after them, in a new database.

-- What a data folder keeps in files: which storage is the library's, and its API keys.
CREATE TABLE entries (
    name  TEXT COLLATE "C" PRIMARY KEY,
    value TEXT NOT NULL
);

-- Captions of the same span are ordered by their bytes, as in SQLite, whatever the server's locale.
ALTER TABLE captions ALTER COLUMN text TYPE TEXT COLLATE "C";
