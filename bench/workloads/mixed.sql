-- Inserts, indexes, joins, grouping, sorting, windows, text, JSON, triggers and deletes.
CREATE TABLE customer(id INTEGER PRIMARY KEY, name TEXT, region INTEGER);
CREATE TABLE sale(id INTEGER PRIMARY KEY, customer INTEGER REFERENCES customer, amount REAL, day TEXT, note TEXT);
CREATE TABLE audit(sale INTEGER, was REAL);
CREATE TRIGGER changed AFTER UPDATE ON sale BEGIN INSERT INTO audit VALUES (old.id, old.amount); END;
BEGIN;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)
INSERT INTO customer SELECT i, printf('customer %05x', i * 7919 % 65521), i % 37 FROM n;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 120000)
INSERT INTO sale SELECT i, i * 104729 % 5000 + 1, i * 31 % 9973 / 4.0, date('2020-01-01', '+' || (i % 1400) || ' days'),
                        hex(i * 2654435761 % 1000003) FROM n;
COMMIT;
CREATE INDEX sale_customer ON sale(customer, amount);
CREATE INDEX sale_note ON sale(note);
ANALYZE;
SELECT region, count(*), sum(amount) FROM sale JOIN customer c ON c.id = customer GROUP BY region ORDER BY 3 DESC LIMIT 3;
SELECT substr(day, 1, 7), round(avg(amount), 2), count(DISTINCT customer) FROM sale GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 3;
SELECT count(*) FROM sale WHERE note LIKE '%3132%' OR replace(lower(note), '3', '') GLOB '*99*';
SELECT sum(place * amount) FROM (SELECT amount, rank() OVER (PARTITION BY customer ORDER BY amount DESC) place FROM sale);
SELECT count(*) FROM sale a WHERE amount > (SELECT avg(amount) FROM sale b WHERE b.customer = a.customer) AND id % 4 = 0;
SELECT sum(json_extract(json_object('a', json_array(id, name)), '$.a[0]')), length(group_concat(name)) FROM customer;
UPDATE sale SET amount = amount * 2, note = note || 'x' WHERE id % 5 = 0;
DELETE FROM sale WHERE customer % 3 = 0;
SELECT count(*), sum(was) FROM audit;
VACUUM;
PRAGMA integrity_check;
