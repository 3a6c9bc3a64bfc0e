-- setup
SET 'ABAPVARCHARMODE' = 'FALSE';

-- setup
SET 'CASE_SENSITIVE' = 'TRUE';

-- isolation
SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;

-- ping
SELECT 1 FROM dummy;

-- savepoint
SAVEPOINT $1;

-- rollback to
ROLLBACK TO SAVEPOINT $1;

-- release
RELEASE SAVEPOINT $1;

-- schemas
SELECT schema_name, CASE WHEN schema_name = 'SYS' OR LEFT(schema_name, 4) = '_SYS' THEN 1 ELSE 0 END, CASE WHEN schema_name = CURRENT_SCHEMA THEN 1 ELSE 0 END FROM sys.schemas;

-- tables
SELECT schema_name, table_name, 0, (SELECT MAX(m.record_count) FROM sys.m_tables m WHERE m.schema_name = t.schema_name AND m.table_name = t.table_name), comments, 1 FROM sys.tables t WHERE schema_name = $1{ AND table_name = $2} AND is_user_defined_type = 'FALSE' UNION ALL SELECT schema_name, view_name, 1, NULL, comments, 1 FROM sys.views WHERE schema_name = $1{ AND view_name = $2};

-- columns
SELECT schema_name, table_name, column_name, position, data_type_name || CASE WHEN data_type_name = 'DECIMAL' AND scale IS NOT NULL THEN '(' || length || ',' || scale || ')' WHEN data_type_name IN ('VARCHAR', 'NVARCHAR', 'VARBINARY') THEN '(' || length || ')' ELSE '' END, CASE is_nullable WHEN 'TRUE' THEN 1 ELSE 0 END, NULL, comments, CASE WHEN generation_type LIKE '%IDENTITY' THEN 'identity' WHEN generation_type IS NOT NULL THEN 'generated' WHEN default_value IS NOT NULL THEN 'default' END, NULL FROM sys.table_columns WHERE schema_name = $1{ AND table_name = $2} UNION ALL SELECT schema_name, view_name, column_name, position, data_type_name || CASE WHEN data_type_name = 'DECIMAL' AND scale IS NOT NULL THEN '(' || length || ',' || scale || ')' WHEN data_type_name IN ('VARCHAR', 'NVARCHAR', 'VARBINARY') THEN '(' || length || ')' ELSE '' END, CASE is_nullable WHEN 'TRUE' THEN 1 ELSE 0 END, NULL, comments, NULL, NULL FROM sys.view_columns WHERE schema_name = $1{ AND view_name = $2};

-- indexes
SELECT schema_name, table_name, index_name, CASE WHEN "CONSTRAINT" LIKE 'PRIMARY_KEY' THEN 1 ELSE 0 END, CASE WHEN "CONSTRAINT" LIKE 'PRIMARY_KEY' OR "CONSTRAINT" LIKE '%UNIQUE' THEN 1 ELSE 0 END, position, column_name, NULL FROM sys.index_columns WHERE schema_name = $1{ AND table_name = $2};

-- delete effects
SELECT CASE WHEN schema_name = $1 THEN table_name ELSE '' END FROM sys.referential_constraints WHERE referenced_schema_name = $1 AND referenced_table_name = $2 AND delete_rule <> 'RESTRICT' AND NOT (schema_name = $1 AND table_name = $2) UNION ALL SELECT '' FROM sys.triggers WHERE subject_table_schema = $1 AND subject_table_name = $2 AND trigger_event LIKE '%DELETE%' UNION ALL SELECT '' FROM dummy WHERE NOT EXISTS (SELECT 1 FROM sys.tables WHERE schema_name = $1 AND table_name = $2) OR (EXISTS (SELECT 1 FROM sys.index_columns WHERE schema_name = $1 AND table_name = $2) AND NOT EXISTS (SELECT 1 FROM sys.effective_privileges WHERE user_name = CURRENT_USER AND privilege = 'CATALOG READ') AND (NOT EXISTS (SELECT 1 FROM sys.schemas WHERE schema_name = $1 AND schema_owner = CURRENT_USER) OR EXISTS (SELECT 1 FROM sys.granted_privileges WHERE schema_name = $1 AND COALESCE(object_name, $2) = $2 AND grantee <> CURRENT_USER AND privilege IN ('REFERENCES', 'ALL PRIVILEGES'))));

-- SELECT * FROM item
SELECT r1."id", r1."qty", r1."price", r1."weight", r1."name", r1."code", r1."flag", r1."image", CASE WHEN (r1."day" <> '') THEN r1."day" END, CASE WHEN (r1."stamp" <> '') THEN r1."stamp" END FROM "s"."item" r1;

-- SELECT qty FROM item WHERE id = 7
SELECT r1."qty", r1."id" FROM "s"."item" r1 WHERE (r1."id" = 7);

-- SELECT id FROM item WHERE id IN (1, 2, 3000000000) AND qty IS NOT NULL
SELECT r1."id", r1."qty" FROM "s"."item" r1 WHERE (r1."qty" IS NOT NULL) AND (r1."id" IN (1, 2, 3000000000));

-- SELECT id FROM item WHERE price BETWEEN -1.5 AND 20 OR NOT qty > 0
SELECT r1."id" FROM "s"."item" r1 WHERE (((r1."price" >= -1.5) AND (r1."price" <= 20)) OR (r1."qty" <= 0));

-- SELECT id FROM item WHERE name = 'kiwi'
SELECT r1."id", r1."name" FROM "s"."item" r1 WHERE (r1."name" = N'kiwi');

-- SELECT id FROM item WHERE name IN ('o''k', 'kíwi 🥝', E'a\\\nb')
SELECT r1."id" FROM "s"."item" r1 WHERE (r1."name" IN (N'o''k', N'kíwi 🥝', N'a\
b'));

-- SELECT id FROM item WHERE name <> ''
SELECT r1."id" FROM "s"."item" r1 WHERE (r1."name" <> N'');

-- SELECT id FROM item WHERE name >= 'k'
SELECT r1."id", r1."name" FROM "s"."item" r1 WHERE ((r1."name" >= N'k') OR (r1."name" LIKE_REGEXPR '[^ -~]'));

-- SELECT id FROM item WHERE name LIKE 'k%'
SELECT r1."id", r1."name" FROM "s"."item" r1 WHERE (r1."name" LIKE N'k%');

-- SELECT id FROM item WHERE name LIKE '[k]_\%!'
SELECT r1."id", r1."name" FROM "s"."item" r1 WHERE ((r1."name" LIKE N'[k]_!%!!' ESCAPE '!') OR (r1."name" LIKE_REGEXPR '[^ -~]'));

-- SELECT id FROM item WHERE lower(name) = 'kiwi'
SELECT r1."id", r1."name" FROM "s"."item" r1 WHERE ((LOWER(r1."name") = N'kiwi') OR (r1."name" LIKE_REGEXPR '[^ -~]'));

-- SELECT id FROM item WHERE length(name) = 4 AND substr(name, 2, 1) || 'x' = 'ix'
SELECT r1."id", r1."name" FROM "s"."item" r1 WHERE ((LENGTH(r1."name") = 4) OR (r1."name" LIKE_REGEXPR '[^ -~]')) AND (((N'' || SUBSTRING(r1."name", 2, 1) || N'x') = N'ix') OR (r1."name" LIKE_REGEXPR '[^ -~]' OR LENGTH(r1."name") < 2));

-- SELECT id FROM item WHERE coalesce(name, 'none') = 'none'
SELECT r1."id", r1."name" FROM "s"."item" r1 WHERE (COALESCE(r1."name", N'none') = N'none');

-- SELECT id FROM item WHERE code = 'AB'
SELECT r1."id", r1."code" FROM "s"."item" r1;

-- SELECT id FROM item WHERE flag
SELECT r1."id" FROM "s"."item" r1 WHERE (CASE r1."flag" WHEN TRUE THEN 1 WHEN FALSE THEN 0 END = 1);

-- SELECT id FROM item WHERE flag IS NOT TRUE AND qty IS DISTINCT FROM 3
SELECT r1."id" FROM "s"."item" r1 WHERE (CASE WHEN (CASE r1."flag" WHEN TRUE THEN 1 WHEN FALSE THEN 0 END = 1) THEN 1 ELSE 0 END = 0) AND (CASE WHEN (r1."qty" = 3) OR ((r1."qty" IS NULL) AND (1 = 0)) THEN 0 ELSE 1 END = 1);

-- SELECT id FROM item WHERE (qty > 1) = flag
SELECT r1."id", r1."qty", r1."flag" FROM "s"."item" r1 WHERE (CASE WHEN (r1."qty" > 1) THEN 1 WHEN NOT (r1."qty" > 1) THEN 0 END = CASE r1."flag" WHEN TRUE THEN 1 WHEN FALSE THEN 0 END);

-- SELECT id FROM item WHERE weight > 0.5
SELECT r1."id" FROM "s"."item" r1 WHERE (r1."weight" > TO_DOUBLE('0.5e0'));

-- SELECT id FROM item WHERE image = '\x00ff'
SELECT r1."id", r1."image" FROM "s"."item" r1;

-- SELECT id FROM item WHERE qty * 2 - 1 > qty / 3 + qty % 5
SELECT r1."id" FROM "s"."item" r1 WHERE ((CAST((CAST(r1."qty" AS BIGINT) * 2) AS BIGINT) - 1) > (CAST(CAST((CAST(r1."qty" AS BIGINT) - MOD(r1."qty", NULLIF(3, 0))) / NULLIF(3, 0) AS BIGINT) AS BIGINT) + MOD(r1."qty", NULLIF(5, 0))));

-- SELECT id FROM item WHERE 100 / qty > 1
SELECT r1."id", r1."qty" FROM "s"."item" r1 WHERE ((CAST((CAST(100 AS BIGINT) - MOD(100, NULLIF(r1."qty", 0))) / NULLIF(r1."qty", 0) AS BIGINT) > 1) OR (r1."qty" = 0));

-- SELECT id FROM item WHERE abs(price) * 1.1 > greatest(qty, 2)
SELECT r1."id" FROM "s"."item" r1 WHERE ((ABS(r1."price") * 1.1) > CASE WHEN r1."qty" IS NULL OR (2 > r1."qty") THEN 2 ELSE r1."qty" END);

-- SELECT id FROM item WHERE day = '2024-02-29'
SELECT r1."id", r1."day" FROM "s"."item" r1 WHERE (r1."day" = DATE '2024-02-29');

-- SELECT id FROM item WHERE day > '1000-01-01'
SELECT r1."id" FROM "s"."item" r1 WHERE (r1."day" > DATE '1000-01-01');

-- SELECT id FROM item WHERE stamp >= '2024-01-01' AND stamp < '2024-01-02 03:04:05.678901'
SELECT r1."id", CASE WHEN (r1."stamp" <> '') THEN r1."stamp" END, r1."stamp" FROM "s"."item" r1 WHERE ((r1."stamp" >= TIMESTAMP '2024-01-01 00:00:00') OR (TO_VARCHAR(r1."stamp", 'FF7') NOT LIKE '%0')) AND (((r1."stamp" < TIMESTAMP '2024-01-02 03:04:05.678901') AND (r1."stamp" <> '')) OR (TO_VARCHAR(r1."stamp", 'FF7') NOT LIKE '%0'));

-- SELECT id FROM item WHERE extract(year FROM day) = 2024 AND extract(dow FROM day) = 0
SELECT r1."id", CASE WHEN (r1."day" <> '') THEN r1."day" END, r1."day" FROM "s"."item" r1 WHERE (EXTRACT(YEAR FROM CASE WHEN (r1."day" <> '') THEN r1."day" END) = 2024) AND ((MOD(WEEKDAY(CASE WHEN (r1."day" <> '') THEN r1."day" END) + 1, 7) = 0) OR (CASE WHEN (r1."day" <> '') THEN r1."day" END < DATE '1583-01-01'));

-- SELECT id FROM item WHERE stamp + interval '1 hour' > '2024-01-01'
SELECT r1."id", CASE WHEN (r1."stamp" <> '') THEN r1."stamp" END FROM "s"."item" r1;

-- SELECT id FROM item LIMIT 5
SELECT r1."id" FROM "s"."item" r1 LIMIT 5;

-- SELECT id FROM item OFFSET 5
SELECT r1."id" FROM "s"."item" r1;

-- SELECT id FROM item ORDER BY id DESC LIMIT 5 OFFSET 10
SELECT r1."id" FROM "s"."item" r1 ORDER BY r1."id" DESC;

-- SELECT id FROM item ORDER BY qty LIMIT 5
SELECT r1."id", r1."qty" FROM "s"."item" r1 ORDER BY r1."qty" NULLS LAST LIMIT 5;

-- SELECT id FROM item ORDER BY name NULLS FIRST, id LIMIT 5
SELECT r1."id", r1."name" FROM "s"."item" r1;

-- SELECT id FROM item WHERE id = 7 FOR UPDATE
SELECT r1."id", r1."qty", r1."price", r1."weight", r1."name", r1."code", r1."flag", r1."image", CASE WHEN (r1."day" <> '') THEN r1."day" END, CASE WHEN (r1."stamp" <> '') THEN r1."stamp" END, r1."day", r1."stamp" FROM "s"."item" r1 WHERE (r1."id" = 7) FOR UPDATE;

-- SELECT count(*) FROM item
SELECT COUNT(*) FROM "s"."item" r1;

-- SELECT 1 FROM item
SELECT 1 FROM "s"."item" r1;

-- SELECT sum(qty), avg(price), min(day), max(name), count(DISTINCT qty) FROM item
SELECT SUM(CAST(r1."qty" AS DECIMAL(31, 0))), SUM(CAST(1 AS DECIMAL(10, 0)) * r1."price"), COUNT(r1."price"), MIN(CASE WHEN (r1."day" <> '') THEN r1."day" END), r1."name", r1."qty" FROM "s"."item" r1 GROUP BY r1."name", r1."qty";

-- SELECT bool_or(flag), count(*) FILTER (WHERE qty > 0) FROM item
SELECT CASE WHEN (MAX(CASE CASE r1."flag" WHEN TRUE THEN 1 WHEN FALSE THEN 0 END WHEN 1 THEN 1 WHEN 0 THEN 0 END) = 1) THEN 1 WHEN NOT (MAX(CASE CASE r1."flag" WHEN TRUE THEN 1 WHEN FALSE THEN 0 END WHEN 1 THEN 1 WHEN 0 THEN 0 END) = 1) THEN 0 END, COUNT(CASE WHEN (r1."qty" > 0) THEN 1 END) FROM "s"."item" r1;

-- SELECT name, count(*) FROM item GROUP BY name HAVING sum(qty) > 10
SELECT r1."name", COUNT(*) FROM "s"."item" r1 GROUP BY r1."name" HAVING (SUM(CAST(r1."qty" AS DECIMAL(31, 0))) > 10);

-- SELECT code, sum(price * qty) FROM item GROUP BY code
SELECT r1."qty", r1."price", r1."code" FROM "s"."item" r1;

-- SELECT date_trunc('month', stamp), count(*) FROM item GROUP BY 1 ORDER BY 2 DESC LIMIT 3
SELECT CASE WHEN (r1."stamp" <> '') THEN r1."stamp" END FROM "s"."item" r1;

-- SELECT DISTINCT qty FROM item
SELECT r1."qty" FROM "s"."item" r1 GROUP BY r1."qty";

-- SELECT i.id, s.amount FROM item i JOIN sale s ON s.item_id = i.id WHERE s.id = 3
SELECT r1."id", r2."amount" FROM "s"."item" r1 JOIN "s"."sale" r2 ON (r1."id" = r2."item_id") WHERE (r2."id" = 3);

-- SELECT count(*) FROM item i JOIN sale s ON s.buyer = i.name
SELECT COUNT(*) FROM "s"."item" r1 JOIN "s"."sale" r2 ON (r1."name" = r2."buyer");

-- SELECT count(*) FROM item i LEFT JOIN (sale s JOIN sale t ON t.id = s.amount) ON s.item_id = i.id
SELECT COUNT(*) FROM "s"."item" r1 LEFT JOIN ("s"."sale" r2 JOIN "s"."sale" r3 ON (r2."amount" = r3."id")) ON (r2."item_id" = r1."id");

-- SELECT count(*) FROM item i FULL JOIN sale s ON s.item_id = i.id
SELECT COUNT(*) FROM "s"."item" r1 FULL JOIN "s"."sale" r2 ON (r2."item_id" = r1."id");

-- SELECT count(*) FROM item i WHERE EXISTS (SELECT FROM sale s WHERE s.item_id = i.id)
SELECT COUNT(*) FROM "s"."item" r1 WHERE ((r1."id") IN (SELECT r2."item_id" FROM "s"."sale" r2));

-- SELECT count(*) FROM item i WHERE NOT EXISTS (SELECT FROM sale s WHERE s.item_id = i.id)
SELECT COUNT(*) FROM "s"."item" r1 WHERE (CASE WHEN (r1."id") IN (SELECT r2."item_id" FROM "s"."sale" r2) THEN 1 ELSE 0 END = 0);

-- SELECT id FROM item i WHERE qty > (SELECT max(amount) FROM sale s WHERE s.item_id = i.id)
SELECT MAX(r1."amount") FROM "s"."sale" r1 WHERE (r1."item_id" = $1);
SELECT r1."id", r1."qty" FROM "s"."item" r1;

-- SELECT max(total) FROM (SELECT sum(amount) AS total FROM sale GROUP BY item_id) t
SELECT MAX(s1.c1) FROM (SELECT SUM(CAST(r2."amount" AS DECIMAL(31, 0))) AS c1 FROM "s"."sale" r2 GROUP BY r2."item_id") s1;

-- SELECT id, rank() OVER (PARTITION BY qty ORDER BY id) FROM item
SELECT r1."id", rank() OVER (PARTITION BY r1."qty" ORDER BY r1."id"), r1."qty" FROM "s"."item" r1;

-- SELECT id, row_number() OVER (), sum(qty) OVER (ORDER BY id ROWS 2 PRECEDING) FROM item
SELECT r1."id", r1."qty" FROM "s"."item" r1 ORDER BY r1."id";

-- SELECT id, count(*) OVER (ORDER BY qty RANGE 2 PRECEDING) FROM item
SELECT r1."id", r1."qty" FROM "s"."item" r1;

-- SELECT sum((SELECT max(amount) FROM sale s WHERE s.item_id = i.id)) FROM item i
SELECT MAX(r1."amount") FROM "s"."sale" r1 WHERE (r1."item_id" = $1);
SELECT r1."id" FROM "s"."item" r1;

-- SELECT (SELECT max(amount) FROM sale s WHERE s.item_id = i.id), count(*) FROM item i GROUP BY 1
SELECT MAX(r1."amount") FROM "s"."sale" r1 WHERE (r1."item_id" = $1);
SELECT r1."id" FROM "s"."item" r1;

-- SELECT count(*) FROM (SELECT id FROM item ORDER BY id LIMIT 5) i JOIN sale s ON s.item_id < i.id
SELECT COUNT(*) FROM (SELECT r2."id" AS c1 FROM "s"."item" r2 ORDER BY r2."id" LIMIT 5) s1 JOIN "s"."sale" r3 ON (r3."item_id" < s1.c1);

-- SELECT count(*) FROM item, sale
SELECT COUNT(*) FROM "s"."item" r1 JOIN "s"."sale" r2 ON (1 = 1);

-- SELECT i.id, s.id FROM item i JOIN sale s ON s.item_id = i.id LIMIT 5
SELECT r1."id" AS c1, r2."id" AS c2 FROM "s"."item" r1 JOIN "s"."sale" r2 ON (r1."id" = r2."item_id") LIMIT 5;

-- SELECT sum(price * price * price * qty) FROM item
SELECT r1."qty", r1."price" FROM "s"."item" r1;

-- INSERT INTO sale (id, buyer) VALUES (1, 'x')
INSERT INTO "s"."sale" ("id", "buyer") VALUES ($1, $2);

-- INSERT INTO sale VALUES (1) ON CONFLICT DO NOTHING RETURNING amount
INSERT INTO "s"."sale" ("id") VALUES ($1);

-- UPDATE item SET qty = qty + 1, price = price * 1.05, name = 'it''s' WHERE id = 7
SELECT r1."id", r1."qty", r1."price" FROM "s"."item" r1 WHERE (r1."id" = 7) FOR UPDATE;
UPDATE "s"."item" SET "qty" = $1, "price" = $2, "name" = $3 WHERE "item"."id" = $4;

-- UPDATE item SET weight = 0.5, flag = true, day = '2024-02-29', stamp = NULL, image = '\x00ff'
UPDATE "s"."item" SET "weight" = TO_DOUBLE('0.5e0'), "flag" = TRUE, "image" = X'00ff', "day" = DATE '2024-02-29', "stamp" = CASE WHEN NOT ("stamp" <> '') THEN "stamp" END;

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
SELECT r1."id", CASE WHEN (r1."stamp" <> '') THEN r1."stamp" END FROM "s"."item" r1;

-- SELECT id FROM item WHERE substr(name, 1, 2) = 'ki' AND coalesce(stamp, day) > '2024-01-01'
SELECT r1."id", r1."name", CASE WHEN (r1."day" <> '') THEN r1."day" END, CASE WHEN (r1."stamp" <> '') THEN r1."stamp" END, r1."stamp", r1."day" FROM "s"."item" r1 WHERE ((COALESCE(CASE WHEN (r1."stamp" <> '') THEN r1."stamp" END, CAST(CASE WHEN (r1."day" <> '') THEN r1."day" END AS TIMESTAMP)) > TIMESTAMP '2024-01-01 00:00:00') OR (TO_VARCHAR(r1."stamp", 'FF7') NOT LIKE '%0')) AND ((SUBSTRING(r1."name", 1, 2) = N'ki') OR (r1."name" LIKE_REGEXPR '[^ -~]' OR LENGTH(r1."name") < 1));

-- SELECT id, count(*) OVER (ORDER BY name) FROM item
SELECT r1."id", r1."name" FROM "s"."item" r1;

-- SELECT id, count(*) OVER (ORDER BY qty, id RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) FROM item
SELECT r1."id", r1."qty" FROM "s"."item" r1;

-- SELECT id, last_value(qty) OVER (ORDER BY id) FROM item
SELECT r1."id", r1."qty" FROM "s"."item" r1 ORDER BY r1."id";

-- SELECT sum(price), sum(DISTINCT price) FROM item
SELECT SUM(CAST(1 AS DECIMAL(10, 0)) * r1."price"), SUM(DISTINCT CAST(1 AS DECIMAL(10, 0)) * r1."price") FROM "s"."item" r1;

-- SELECT count(*) FROM item WHERE name = E'k''íwi\\' AND day::date - '2024-01-01' < 7 AND extract(quarter FROM day) = 1
SELECT COUNT(*), CASE WHEN (r1."day" <> '') THEN r1."day" END FROM "s"."item" r1 WHERE (r1."name" = N'k''íwi\') AND ((DAYS_BETWEEN(DATE '2024-01-01', CASE WHEN (r1."day" <> '') THEN r1."day" END) < 7) OR (CASE WHEN (r1."day" <> '') THEN r1."day" END < DATE '1583-01-01' OR DATE '2024-01-01' < DATE '1583-01-01')) AND (CAST(TO_VARCHAR(CASE WHEN (r1."day" <> '') THEN r1."day" END, 'Q') AS INTEGER) = 1) GROUP BY CASE WHEN (r1."day" <> '') THEN r1."day" END;

-- SELECT (SELECT max(amount) FROM sale WHERE item_id = k) FROM generate_series(1, 9) k
SELECT * FROM (SELECT MAX(r1."amount") AS c1, $1 AS c2 FROM "s"."sale" r1 WHERE (r1."item_id" = $2) LIMIT $3) b;

-- SELECT ARRAY(SELECT id FROM sale WHERE item_id = k ORDER BY amount LIMIT 2 OFFSET 1) FROM generate_series(1, 9) k
SELECT * FROM (SELECT r1."id" AS c1, r1."amount" AS c2, $1 AS c3, ROW_NUMBER() OVER (ORDER BY r1."amount" NULLS LAST) AS c4 FROM "s"."sale" r1 WHERE (r1."item_id" = $2) ORDER BY r1."amount" NULLS LAST LIMIT $3) b;

-- SELECT ARRAY(SELECT id FROM sale WHERE item_id = k ORDER BY amount) FROM generate_series(1, 9) k
SELECT * FROM (SELECT r1."id" AS c1, r1."amount" AS c2, $1 AS c3, ROW_NUMBER() OVER (ORDER BY r1."amount" NULLS LAST) AS c4 FROM "s"."sale" r1 WHERE (r1."item_id" = $2) ORDER BY r1."amount" NULLS LAST LIMIT $3) b;
