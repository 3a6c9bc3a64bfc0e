-- setup
ALTER SESSION SET NLS_COMP = BINARY NLS_SORT = BINARY NLS_NCHAR_CONV_EXCP = TRUE NLS_CALENDAR = GREGORIAN NLS_NUMERIC_CHARACTERS = '.,' NLS_DATE_FORMAT = 'YYYY-MM-DD HH24:MI:SS' NLS_TIMESTAMP_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF' NLS_TIMESTAMP_TZ_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FFTZH:TZM';

-- setup
ALTER SESSION SET TIME_ZONE = '+00:00';

-- isolation
ALTER SESSION SET ISOLATION_LEVEL = SERIALIZABLE;

-- read only
SET TRANSACTION READ ONLY;

-- ping
SELECT 1 FROM dual;

-- savepoint
SAVEPOINT $1;

-- rollback to
ROLLBACK TO SAVEPOINT $1;

-- schemas
SELECT username, CASE WHEN oracle_maintained = 'Y' THEN 1 ELSE 0 END, CASE WHEN username = SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA') THEN 1 ELSE 0 END FROM all_users;

-- tables
SELECT owner, table_name, 1, NULL, comments, 1 FROM all_tab_comments WHERE owner = $1{ AND table_name = $2} AND table_type = 'VIEW' UNION ALL SELECT t.owner, t.table_name, 0, t.num_rows, c.comments, 1 FROM all_tables t LEFT JOIN all_tab_comments c ON c.owner = t.owner AND c.table_name = t.table_name WHERE t.owner = $1{ AND t.table_name = $2} AND t.dropped = 'NO' AND t.nested = 'NO' AND t.secondary = 'N' AND NVL(t.iot_type, 'IOT') = 'IOT';

-- columns
SELECT c.owner, c.table_name, c.column_name, c.column_id, c.data_type || CASE WHEN c.data_type = 'NUMBER' AND c.data_scale IS NOT NULL THEN '(' || NVL(c.data_precision, 38) || ',' || c.data_scale || ')' WHEN c.data_type = 'RAW' THEN '(' || c.data_length || ')' WHEN c.char_length > 0 THEN '(' || c.char_length || ')' END || CASE WHEN c.collation NOT IN ('USING_NLS_COMP', 'BINARY') THEN ' COLLATE ' || c.collation END, CASE WHEN c.nullable = 'Y' THEN 1 ELSE 0 END, NULL, m.comments, CASE WHEN c.identity_column = 'YES' THEN 'identity' WHEN c.default_length > 0 AND c.virtual_column = 'YES' THEN 'generated' WHEN c.default_length > 0 THEN 'default' END, c.num_distinct FROM all_tab_cols c LEFT JOIN all_col_comments m ON m.owner = c.owner AND m.table_name = c.table_name AND m.column_name = c.column_name WHERE c.owner = $1{ AND c.table_name = $2} AND c.hidden_column = 'NO';

-- indexes
SELECT i.table_owner, i.table_name, i.index_name, CASE WHEN p.owner IS NOT NULL THEN 1 ELSE 0 END, CASE WHEN i.uniqueness = 'UNIQUE' OR p.owner IS NOT NULL THEN 1 ELSE 0 END, k.column_position, k.column_name, NULL FROM all_indexes i JOIN all_ind_columns k ON k.index_owner = i.owner AND k.index_name = i.index_name LEFT JOIN all_constraints p ON p.owner = i.table_owner AND p.table_name = i.table_name AND p.index_name = i.index_name AND p.constraint_type = 'P' AND p.validated = 'VALIDATED' WHERE i.table_owner = $1{ AND i.table_name = $2} AND i.index_type <> 'DOMAIN' AND i.status <> 'UNUSABLE';

-- delete effects
SELECT CASE WHEN f.owner = p.owner THEN f.table_name END FROM all_constraints f JOIN all_constraints p ON p.owner = f.r_owner AND p.constraint_name = f.r_constraint_name WHERE p.owner = $1 AND p.table_name = $2 AND f.delete_rule <> 'NO ACTION' AND f.status = 'ENABLED' AND NOT (f.owner = $1 AND f.table_name = $2) UNION ALL SELECT NULL FROM all_triggers WHERE table_owner = $1 AND table_name = $2 AND triggering_event LIKE '%DELETE%' AND status = 'ENABLED' UNION ALL SELECT NULL FROM dual WHERE NOT EXISTS (SELECT 1 FROM all_tables WHERE owner = $1 AND table_name = $2) OR (EXISTS (SELECT 1 FROM all_constraints WHERE owner = $1 AND table_name = $2 AND constraint_type IN ('P', 'U')) AND NOT EXISTS (SELECT 1 FROM session_privs WHERE privilege = 'SELECT ANY TABLE') AND (USER <> $1 OR EXISTS (SELECT 1 FROM all_tab_privs WHERE table_schema = $1 AND table_name = $2 AND privilege = 'REFERENCES') OR EXISTS (SELECT 1 FROM all_col_privs WHERE table_schema = $1 AND table_name = $2 AND privilege = 'REFERENCES')));

-- SELECT * FROM item
SELECT r1."id", r1."qty", r1."price", r1."weight", r1."name", r1."code", r1."flag", r1."image", REPLACE(TO_CHAR(r1."day", 'YYYY-MM-DD HH24:MI:SS BC', 'NLS_DATE_LANGUAGE = AMERICAN'), ' AD'), REPLACE(TO_CHAR(CAST(r1."stamp" AS TIMESTAMP(6)), 'YYYY-MM-DD HH24:MI:SS.FF6 BC', 'NLS_DATE_LANGUAGE = AMERICAN'), ' AD') FROM "s"."item" r1;

-- SELECT qty FROM item WHERE id = 7
SELECT r1."qty", r1."id" FROM "s"."item" r1 WHERE (r1."id" = 7);

-- SELECT id FROM item WHERE id IN (1, 2, 3000000000) AND qty IS NOT NULL
SELECT r1."id", r1."qty" FROM "s"."item" r1 WHERE (r1."qty" IS NOT NULL) AND (r1."id" IN (1, 2, 3000000000));

-- SELECT id FROM item WHERE price BETWEEN -1.5 AND 20 OR NOT qty > 0
SELECT r1."id" FROM "s"."item" r1 WHERE (((r1."price" >= -1.5) AND (r1."price" <= 20)) OR (r1."qty" <= 0));

-- SELECT id FROM item WHERE name = 'kiwi'
SELECT r1."id", r1."name" FROM "s"."item" r1 WHERE (r1."name" = 'kiwi');

-- SELECT id FROM item WHERE name IN ('o''k', 'kíwi 🥝', E'a\\\nb')
SELECT r1."id" FROM "s"."item" r1 WHERE ((r1."name" IN ('o''k', 'a\
b')) OR (r1."name" IN (CAST(UNISTR('k\00EDwi \D83E\DD5D') AS NCHAR(7)))));

-- SELECT id FROM item WHERE name <> ''
SELECT r1."id" FROM "s"."item" r1 WHERE (r1."name" IS NOT NULL);

-- SELECT id FROM item WHERE name >= 'k'
SELECT r1."id", r1."name" FROM "s"."item" r1 WHERE ((r1."name" >= 'k') OR (REGEXP_LIKE(r1."name", '[^ -~]')));

-- SELECT id FROM item WHERE name LIKE 'k%'
SELECT r1."id", r1."name" FROM "s"."item" r1 WHERE (r1."name" LIKE 'k%');

-- SELECT id FROM item WHERE name LIKE '[k]_\%!'
SELECT r1."id", r1."name" FROM "s"."item" r1 WHERE (r1."name" LIKE4 '[k]_!%!!' ESCAPE '!');

-- SELECT id FROM item WHERE lower(name) = 'kiwi'
SELECT r1."id", r1."name" FROM "s"."item" r1 WHERE ((LOWER(r1."name") = 'kiwi') OR (REGEXP_LIKE(r1."name", '[^ -~]')));

-- SELECT id FROM item WHERE length(name) = 4 AND substr(name, 2, 1) || 'x' = 'ix'
SELECT r1."id", r1."name" FROM "s"."item" r1 WHERE (LENGTH4(r1."name") = 4);

-- SELECT id FROM item WHERE coalesce(name, 'none') = 'none'
SELECT r1."id", r1."name" FROM "s"."item" r1;

-- SELECT id FROM item WHERE code = 'AB'
SELECT r1."id", r1."code" FROM "s"."item" r1 WHERE (((r1."code" = 'AB') AND (RTRIM(r1."code") = 'AB')) OR (r1."code" = ' '));

-- SELECT id FROM item WHERE flag
SELECT r1."id" FROM "s"."item" r1 WHERE (CASE r1."flag" WHEN TRUE THEN 1 WHEN FALSE THEN 0 END = 1);

-- SELECT id FROM item WHERE flag IS NOT TRUE AND qty IS DISTINCT FROM 3
SELECT r1."id" FROM "s"."item" r1 WHERE (CASE WHEN (CASE r1."flag" WHEN TRUE THEN 1 WHEN FALSE THEN 0 END = 1) THEN 1 ELSE 0 END = 0) AND (CASE WHEN (r1."qty" = 3) OR ((r1."qty" IS NULL) AND (1 = 0)) THEN 0 ELSE 1 END = 1);

-- SELECT id FROM item WHERE (qty > 1) = flag
SELECT r1."id", r1."qty", r1."flag" FROM "s"."item" r1 WHERE (CASE WHEN (r1."qty" > 1) THEN 1 WHEN NOT (r1."qty" > 1) THEN 0 END = CASE r1."flag" WHEN TRUE THEN 1 WHEN FALSE THEN 0 END);

-- SELECT id FROM item WHERE weight > 0.5
SELECT r1."id", r1."weight" FROM "s"."item" r1 WHERE ((r1."weight" > 0.5e0d) OR (r1."weight" = BINARY_DOUBLE_NAN));

-- SELECT id FROM item WHERE image = '\x00ff'
SELECT r1."id", r1."image" FROM "s"."item" r1 WHERE (r1."image" = HEXTORAW('00ff'));

-- SELECT id FROM item WHERE qty * 2 - 1 > qty / 3 + qty % 5
SELECT r1."id" FROM "s"."item" r1 WHERE (((r1."qty" * 2) - 1) > (TRUNC(r1."qty" / NULLIF(3, 0)) + MOD(r1."qty", NULLIF(5, 0))));

-- SELECT id FROM item WHERE 100 / qty > 1
SELECT r1."id", r1."qty" FROM "s"."item" r1 WHERE ((TRUNC(100 / NULLIF(r1."qty", 0)) > 1) OR (r1."qty" = 0));

-- SELECT id FROM item WHERE abs(price) * 1.1 > greatest(qty, 2)
SELECT r1."id" FROM "s"."item" r1 WHERE ((ABS(r1."price") * 1.1) > CASE WHEN r1."qty" IS NULL OR (2 > r1."qty") THEN 2 ELSE r1."qty" END);

-- SELECT id FROM item WHERE day = '2024-02-29'
SELECT r1."id", r1."day" FROM "s"."item" r1 WHERE (r1."day" = TO_DATE('2024-02-29 00:00:00', 'YYYY-MM-DD HH24:MI:SS'));

-- SELECT id FROM item WHERE day > '1000-01-01'
SELECT r1."id" FROM "s"."item" r1 WHERE (r1."day" > TO_DATE('1000-01-01 00:00:00', 'YYYY-MM-DD HH24:MI:SS'));

-- SELECT id FROM item WHERE stamp >= '2024-01-01' AND stamp < '2024-01-02 03:04:05.678901'
SELECT r1."id", r1."stamp" FROM "s"."item" r1 WHERE (r1."stamp" >= TIMESTAMP '2024-01-01 00:00:00') AND (r1."stamp" < TIMESTAMP '2024-01-02 03:04:05.678901');

-- SELECT id FROM item WHERE extract(year FROM day) = 2024 AND extract(dow FROM day) = 0
SELECT r1."id", REPLACE(TO_CHAR(r1."day", 'YYYY-MM-DD HH24:MI:SS BC', 'NLS_DATE_LANGUAGE = AMERICAN'), ' AD'), r1."day" FROM "s"."item" r1 WHERE (EXTRACT(YEAR FROM r1."day") = 2024) AND ((MOD((TRUNC(r1."day") - TRUNC(r1."day", 'IW') + 1), 7) = 0) OR (r1."day" < DATE '1583-01-01'));

-- SELECT id FROM item WHERE stamp + interval '1 hour' > '2024-01-01'
SELECT r1."id", REPLACE(TO_CHAR(CAST(r1."stamp" AS TIMESTAMP(6)), 'YYYY-MM-DD HH24:MI:SS.FF6 BC', 'NLS_DATE_LANGUAGE = AMERICAN'), ' AD') FROM "s"."item" r1;

-- SELECT id FROM item LIMIT 5
SELECT r1."id" FROM "s"."item" r1 FETCH FIRST 5 ROWS ONLY;

-- SELECT id FROM item OFFSET 5
SELECT r1."id" FROM "s"."item" r1 OFFSET 5 ROWS;

-- SELECT id FROM item ORDER BY id DESC LIMIT 5 OFFSET 10
SELECT r1."id" FROM "s"."item" r1 ORDER BY r1."id" DESC OFFSET 10 ROWS FETCH NEXT 5 ROWS ONLY;

-- SELECT id FROM item ORDER BY qty LIMIT 5
SELECT r1."id", r1."qty" FROM "s"."item" r1 ORDER BY r1."qty" FETCH FIRST 5 ROWS ONLY;

-- SELECT id FROM item ORDER BY name NULLS FIRST, id LIMIT 5
SELECT r1."id", r1."name" FROM "s"."item" r1;

-- SELECT id FROM item WHERE id = 7 FOR UPDATE
SELECT r1."id", r1."qty", r1."price", r1."weight", r1."name", r1."code", r1."flag", r1."image", REPLACE(TO_CHAR(r1."day", 'YYYY-MM-DD HH24:MI:SS BC', 'NLS_DATE_LANGUAGE = AMERICAN'), ' AD'), REPLACE(TO_CHAR(CAST(r1."stamp" AS TIMESTAMP(6)), 'YYYY-MM-DD HH24:MI:SS.FF6 BC', 'NLS_DATE_LANGUAGE = AMERICAN'), ' AD'), r1."day", r1."stamp" FROM "s"."item" r1 WHERE (r1."id" = 7) FOR UPDATE;

-- SELECT count(*) FROM item
SELECT TO_CHAR(COUNT(*), 'TM9') FROM "s"."item" r1;

-- SELECT 1 FROM item
SELECT 1 FROM "s"."item" r1;

-- SELECT sum(qty), avg(price), min(day), max(name), count(DISTINCT qty) FROM item
SELECT TO_CHAR(SUM(r1."qty"), 'TM9'), TO_CHAR(SUM(r1."price"), 'TM9'), TO_CHAR(COUNT(r1."price"), 'TM9'), REPLACE(TO_CHAR(CAST(MIN(r1."day") AS TIMESTAMP(6)), 'YYYY-MM-DD HH24:MI:SS.FF6 BC', 'NLS_DATE_LANGUAGE = AMERICAN'), ' AD'), r1."name", TO_CHAR(r1."qty", 'TM9') FROM "s"."item" r1 GROUP BY r1."name", r1."qty";

-- SELECT bool_or(flag), count(*) FILTER (WHERE qty > 0) FROM item
SELECT CASE WHEN (MAX(CASE CASE r1."flag" WHEN TRUE THEN 1 WHEN FALSE THEN 0 END WHEN 1 THEN 1 WHEN 0 THEN 0 END) = 1) THEN 1 WHEN NOT (MAX(CASE CASE r1."flag" WHEN TRUE THEN 1 WHEN FALSE THEN 0 END WHEN 1 THEN 1 WHEN 0 THEN 0 END) = 1) THEN 0 END, TO_CHAR(COUNT(CASE WHEN (r1."qty" > 0) THEN 1 END), 'TM9') FROM "s"."item" r1;

-- SELECT name, count(*) FROM item GROUP BY name HAVING sum(qty) > 10
SELECT r1."name", TO_CHAR(COUNT(*), 'TM9') FROM "s"."item" r1 GROUP BY r1."name" HAVING (SUM(r1."qty") > 10);

-- SELECT code, sum(price * qty) FROM item GROUP BY code
SELECT r1."qty", r1."price", r1."code" FROM "s"."item" r1;

-- SELECT date_trunc('month', stamp), count(*) FROM item GROUP BY 1 ORDER BY 2 DESC LIMIT 3
SELECT REPLACE(TO_CHAR(CAST(CAST(TRUNC(r1."stamp", 'MM') AS TIMESTAMP) AS TIMESTAMP(6)), 'YYYY-MM-DD HH24:MI:SS.FF6 BC', 'NLS_DATE_LANGUAGE = AMERICAN'), ' AD'), TO_CHAR(COUNT(*), 'TM9') FROM "s"."item" r1 GROUP BY CAST(TRUNC(r1."stamp", 'MM') AS TIMESTAMP) ORDER BY COUNT(*) DESC FETCH FIRST 3 ROWS ONLY;

-- SELECT DISTINCT qty FROM item
SELECT TO_CHAR(r1."qty", 'TM9') FROM "s"."item" r1 GROUP BY r1."qty";

-- SELECT i.id, s.amount FROM item i JOIN sale s ON s.item_id = i.id WHERE s.id = 3
SELECT r1."id", r2."amount" FROM "s"."item" r1 JOIN "s"."sale" r2 ON (r1."id" = r2."item_id") WHERE (r2."id" = 3);

-- SELECT count(*) FROM item i JOIN sale s ON s.buyer = i.name
SELECT TO_CHAR(COUNT(*), 'TM9') FROM "s"."item" r1 JOIN "s"."sale" r2 ON (r1."name" = r2."buyer");

-- SELECT count(*) FROM item i LEFT JOIN (sale s JOIN sale t ON t.id = s.amount) ON s.item_id = i.id
SELECT TO_CHAR(COUNT(*), 'TM9') FROM "s"."item" r1 LEFT JOIN ("s"."sale" r2 JOIN "s"."sale" r3 ON (r2."amount" = r3."id")) ON (r2."item_id" = r1."id");

-- SELECT count(*) FROM item i FULL JOIN sale s ON s.item_id = i.id
SELECT TO_CHAR(COUNT(*), 'TM9') FROM "s"."item" r1 FULL JOIN "s"."sale" r2 ON (r2."item_id" = r1."id");

-- SELECT count(*) FROM item i WHERE EXISTS (SELECT FROM sale s WHERE s.item_id = i.id)
SELECT TO_CHAR(COUNT(*), 'TM9') FROM "s"."item" r1 WHERE EXISTS (SELECT 1 FROM "s"."sale" r2 WHERE (r1."id" = r2."item_id"));

-- SELECT count(*) FROM item i WHERE NOT EXISTS (SELECT FROM sale s WHERE s.item_id = i.id)
SELECT TO_CHAR(COUNT(*), 'TM9') FROM "s"."item" r1 WHERE NOT EXISTS (SELECT 1 FROM "s"."sale" r2 WHERE (r2."item_id" = r1."id"));

-- SELECT id FROM item i WHERE qty > (SELECT max(amount) FROM sale s WHERE s.item_id = i.id)
SELECT r1."id" FROM "s"."item" r1 WHERE (r1."qty" > (SELECT MAX(r2."amount") AS c1 FROM "s"."sale" r2 WHERE (r2."item_id" = r1."id")));

-- SELECT max(total) FROM (SELECT sum(amount) AS total FROM sale GROUP BY item_id) t
SELECT TO_CHAR(MAX(s1.c1), 'TM9') FROM (SELECT SUM(r2."amount") AS c1 FROM "s"."sale" r2 GROUP BY r2."item_id") s1;

-- SELECT id, rank() OVER (PARTITION BY qty ORDER BY id) FROM item
SELECT r1."id", TO_CHAR(rank() OVER (PARTITION BY r1."qty" ORDER BY r1."id"), 'TM9'), r1."qty" FROM "s"."item" r1;

-- SELECT id, row_number() OVER (), sum(qty) OVER (ORDER BY id ROWS 2 PRECEDING) FROM item
SELECT r1."id", r1."qty" FROM "s"."item" r1 ORDER BY r1."id";

-- SELECT id, count(*) OVER (ORDER BY qty RANGE 2 PRECEDING) FROM item
SELECT r1."id", r1."qty" FROM "s"."item" r1;

-- SELECT sum((SELECT max(amount) FROM sale s WHERE s.item_id = i.id)) FROM item i
SELECT TO_CHAR(MAX(r1."amount"), 'TM9') FROM "s"."sale" r1 WHERE (r1."item_id" = $1);
SELECT r1."id" FROM "s"."item" r1;

-- SELECT (SELECT max(amount) FROM sale s WHERE s.item_id = i.id), count(*) FROM item i GROUP BY 1
SELECT TO_CHAR(MAX(r1."amount"), 'TM9') FROM "s"."sale" r1 WHERE (r1."item_id" = $1);
SELECT r1."id" FROM "s"."item" r1;

-- SELECT count(*) FROM (SELECT id FROM item ORDER BY id LIMIT 5) i JOIN sale s ON s.item_id < i.id
SELECT TO_CHAR(COUNT(*), 'TM9') FROM (SELECT r2."id" AS c1 FROM "s"."item" r2 ORDER BY r2."id" FETCH FIRST 5 ROWS ONLY) s1 JOIN "s"."sale" r3 ON (r3."item_id" < s1.c1);

-- SELECT count(*) FROM item, sale
SELECT TO_CHAR(COUNT(*), 'TM9') FROM "s"."item" r1 JOIN "s"."sale" r2 ON (1 = 1);

-- SELECT i.id, s.id FROM item i JOIN sale s ON s.item_id = i.id LIMIT 5
SELECT r1."id" AS c1, r2."id" AS c2 FROM "s"."item" r1 JOIN "s"."sale" r2 ON (r1."id" = r2."item_id") FETCH FIRST 5 ROWS ONLY;

-- SELECT sum(price * price * price * qty) FROM item
SELECT r1."qty", r1."price" FROM "s"."item" r1;

-- INSERT INTO sale (id, buyer) VALUES (1, 'x')
INSERT INTO "s"."sale" ("id", "buyer") VALUES ($1, $2);

-- INSERT INTO sale VALUES (1) ON CONFLICT DO NOTHING RETURNING amount
INSERT INTO "s"."sale" ("id") VALUES ($1);

-- UPDATE item SET qty = qty + 1, price = price * 1.05, name = 'it''s' WHERE id = 7
UPDATE "s"."item" SET "qty" = ("item"."qty" + 1), "price" = ROUND(("item"."price" * 1.05), 2), "name" = 'it''s' WHERE ("item"."id" = 7);

-- UPDATE item SET weight = 0.5, flag = true, day = '2024-02-29', stamp = NULL, image = '\x00ff'
UPDATE "s"."item" SET "weight" = 0.5e0d, "flag" = TRUE, "image" = HEXTORAW('00ff'), "day" = TIMESTAMP '2024-02-29 00:00:00', "stamp" = NULL;

-- UPDATE sale SET amount = 0 WHERE md5(buyer) = '' RETURNING amount
SELECT r1."id", r1."item_id", r1."amount", r1."buyer" FROM "s"."sale" r1 FOR UPDATE;
UPDATE "s"."sale" SET "amount" = $1 WHERE "sale"."id" = $2;

-- DELETE FROM sale WHERE amount > 3
DELETE FROM "s"."sale" WHERE ("sale"."amount" > 3);

-- DELETE FROM sale WHERE md5(buyer) = ''
DELETE FROM "s"."sale" WHERE "sale"."id" = $1;
SELECT r1."id", r1."buyer" FROM "s"."sale" r1 FOR UPDATE;

-- SELECT id FROM item WHERE weight > 5e-324::float8
SELECT r1."id", r1."weight" FROM "s"."item" r1;

-- SELECT id FROM item WHERE stamp > '1582-10-10'
SELECT r1."id", REPLACE(TO_CHAR(CAST(r1."stamp" AS TIMESTAMP(6)), 'YYYY-MM-DD HH24:MI:SS.FF6 BC', 'NLS_DATE_LANGUAGE = AMERICAN'), ' AD') FROM "s"."item" r1;

-- SELECT id FROM item WHERE substr(name, 1, 2) = 'ki' AND coalesce(stamp, day) > '2024-01-01'
SELECT r1."id", r1."name", r1."stamp", r1."day" FROM "s"."item" r1 WHERE (COALESCE(CAST(r1."stamp" AS TIMESTAMP), CAST(r1."day" AS TIMESTAMP)) > TIMESTAMP '2024-01-01 00:00:00') AND ((SUBSTR4(r1."name", 1, 2) = 'ki') OR (SUBSTR4(r1."name", 1, 2) IS NULL AND r1."name" IS NOT NULL));

-- SELECT id, count(*) OVER (ORDER BY name) FROM item
SELECT r1."id", r1."name" FROM "s"."item" r1;

-- SELECT id, count(*) OVER (ORDER BY qty, id RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) FROM item
SELECT r1."id", TO_CHAR(COUNT(*) OVER (ORDER BY r1."qty", r1."id" RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING), 'TM9'), r1."qty" FROM "s"."item" r1;

-- SELECT id, last_value(qty) OVER (ORDER BY id) FROM item
SELECT r1."id", TO_CHAR(last_value(r1."qty") OVER (ORDER BY r1."id"), 'TM9') FROM "s"."item" r1;

-- SELECT sum(price), sum(DISTINCT price) FROM item
SELECT TO_CHAR(SUM(r1."price"), 'TM9'), TO_CHAR(SUM(DISTINCT r1."price"), 'TM9') FROM "s"."item" r1;

-- SELECT count(*) FROM item WHERE name = E'k''íwi\\' AND day::date - '2024-01-01' < 7 AND extract(quarter FROM day) = 1
SELECT TO_CHAR(COUNT(*), 'TM9'), REPLACE(TO_CHAR(TRUNC(r1."day"), 'YYYY-MM-DD BC', 'NLS_DATE_LANGUAGE = AMERICAN'), ' AD') FROM "s"."item" r1 WHERE (r1."name" = CAST(UNISTR('k''\00EDwi\\') AS NCHAR(6))) AND (((TRUNC(r1."day") - DATE '2024-01-01') < 7) OR (LEAST(TRUNC(r1."day"), DATE '2024-01-01') < DATE '1583-01-01')) AND (TO_NUMBER(TO_CHAR(r1."day", 'Q')) = 1) GROUP BY TRUNC(r1."day");

-- SELECT (SELECT max(amount) FROM sale WHERE item_id = k) FROM generate_series(1, 9) k
SELECT * FROM (SELECT TO_CHAR(MAX(r1."amount"), 'TM9') AS c1, TO_CHAR($1, 'TM9') AS c2 FROM "s"."sale" r1 WHERE (r1."item_id" = $2) FETCH FIRST $3 ROWS ONLY) b;

-- SELECT ARRAY(SELECT id FROM sale WHERE item_id = k ORDER BY amount LIMIT 2 OFFSET 1) FROM generate_series(1, 9) k
SELECT * FROM (SELECT r1."id" AS c1, r1."amount" AS c2, TO_CHAR($1, 'TM9') AS c3, ROW_NUMBER() OVER (ORDER BY r1."amount") AS c4 FROM "s"."sale" r1 WHERE (r1."item_id" = $2) ORDER BY r1."amount" OFFSET 1 ROWS FETCH NEXT 2 ROWS ONLY) b;

-- SELECT ARRAY(SELECT id FROM sale WHERE item_id = k ORDER BY amount) FROM generate_series(1, 9) k
SELECT * FROM (SELECT r1."id" AS c1, r1."amount" AS c2, TO_CHAR($1, 'TM9') AS c3, ROW_NUMBER() OVER (ORDER BY r1."amount") AS c4 FROM "s"."sale" r1 WHERE (r1."item_id" = $2) ORDER BY r1."amount" FETCH FIRST $3 ROWS ONLY) b;
