-- A little of each part of SQLite, since it runs once for each deleted initialiser.
CREATE TABLE a(id INTEGER PRIMARY KEY, name TEXT UNIQUE COLLATE NOCASE, n REAL CHECK (n >= 0) DEFAULT 1);
CREATE TABLE b(id REFERENCES a ON DELETE CASCADE, note, PRIMARY KEY(id, note)) WITHOUT ROWID;
CREATE VIEW v AS SELECT name, count(*) c FROM a LEFT JOIN b USING (id) GROUP BY name;
CREATE TRIGGER t AFTER UPDATE ON a BEGIN INSERT OR IGNORE INTO b VALUES (old.id, new.n); END;
PRAGMA foreign_keys = ON;
BEGIN;
WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < 150)
INSERT INTO a SELECT i, printf('%.*c%d', i, 'x', i), i * 31 % 17 FROM r;
SAVEPOINT s; UPDATE a SET n = n + 1 WHERE id % 3 = 0; RELEASE s;
COMMIT;
CREATE INDEX by_n ON a(n DESC, name); ANALYZE;
SELECT c, count(DISTINCT name) FROM v GROUP BY c HAVING c > 0 ORDER BY 2 LIMIT 3;
SELECT id, sum(n) OVER (ORDER BY id ROWS 2 PRECEDING) FROM a WHERE n BETWEEN 2 AND 3 OR id IN (SELECT id FROM b) LIMIT 2;
SELECT id FROM a WHERE name LIKE 'xx%' EXCEPT SELECT id FROM b UNION SELECT 0 ORDER BY 1 LIMIT 2;
SELECT json_extract('{"a":[1,2]}', '$.a[1]'), date('2020-01-31', '+1 month'), replace(trim(' ab '), 'a', 'c'), CAST('1e2' AS REAL);
INSERT INTO a(id, name) VALUES (1, 'y') ON CONFLICT(id) DO UPDATE SET name = excluded.name RETURNING id;
DELETE FROM a WHERE id > 40; ALTER TABLE a RENAME COLUMN n TO m; DROP VIEW v;
PRAGMA integrity_check; VACUUM;
.mode column
SELECT * FROM a LIMIT 2;
.schema
