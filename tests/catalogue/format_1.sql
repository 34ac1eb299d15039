-- A stored catalogue of format 1. Every release must open it, so it never changes.
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE products (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, fields TEXT NOT NULL, archived INTEGER NOT NULL
);
CREATE TABLE photos (
    product TEXT NOT NULL, position INTEGER NOT NULL, photo TEXT NOT NULL,
    PRIMARY KEY (product, position)
);
CREATE INDEX photos_by_content ON photos (photo);
CREATE TABLE queries (
    query_set TEXT NOT NULL, name TEXT NOT NULL, photo TEXT NOT NULL, product TEXT NOT NULL,
    box TEXT NOT NULL, adjusted_box TEXT NOT NULL, tags TEXT NOT NULL,
    UNIQUE (query_set, photo, product)
);
CREATE INDEX queries_by_content ON queries (photo);
INSERT INTO settings VALUES ('name', '"Old shop"'), ('revision', '"1"');
INSERT INTO products VALUES ('007', 'Tee', '{"colour": "red"}', 0), ('008', 'Cap', '{}', 1);
INSERT INTO photos VALUES ('007', 0, '{photo}'), ('008', 0, '{photo}');
INSERT INTO queries VALUES ('street', 'q.jpg', '{photo}', '007', '0,0,9,9', '1,1,9,9', '["dark"]');
PRAGMA user_version = 1;
