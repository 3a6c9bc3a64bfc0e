-- isolation
SET CURRENT ISOLATION = CS;

-- ping
SELECT 1 FROM sysibm.sysdummy1;

-- savepoint
SAVEPOINT $1 ON ROLLBACK RETAIN CURSORS;

-- rollback to
ROLLBACK TO SAVEPOINT $1;

-- release
RELEASE SAVEPOINT $1;

-- schemas
SELECT RTRIM(schemaname), CASE WHEN schemaname LIKE 'SYS%' OR schemaname IN ('NULLID', 'SQLJ') THEN 1 ELSE 0 END, CASE WHEN schemaname = CURRENT_SCHEMA THEN 1 ELSE 0 END FROM syscat.schemata;

-- tables
SELECT RTRIM(tabschema), tabname, CASE WHEN type = 'V' THEN 1 ELSE 0 END, NULLIF(card, -1), remarks, 1 FROM syscat.tables WHERE tabschema = $1{ AND tabname = $2} AND type IN ('T', 'V', 'S', 'N');

-- columns
SELECT RTRIM(tabschema), tabname, colname, colno + 1, RTRIM(RTRIM(typename) || CASE WHEN typename = 'DECIMAL' THEN '(' || VARCHAR(length) || ',' || VARCHAR(scale) || ')' WHEN typename = 'TIMESTAMP' THEN '(' || VARCHAR(scale) || ')' WHEN typename IN ('CHARACTER', 'VARCHAR', 'BINARY', 'VARBINARY') THEN '(' || VARCHAR(length) || ')' ELSE ' ' END || CASE WHEN typename NOT IN ('CHARACTER', 'VARCHAR') THEN ' ' WHEN codepage = 0 THEN ' FOR BIT DATA' WHEN codepage <> 1208 THEN ' CCSID ' || VARCHAR(codepage) WHEN LENGTH('') IS NULL THEN ' VARCHAR2' ELSE ' ' END), CASE WHEN "NULLS" = 'Y' OR tabname IN (SELECT tabname FROM syscat.tables WHERE tabschema = $1 AND type = 'V') THEN 1 ELSE 0 END, NULL, remarks, CASE WHEN "IDENTITY" = 'Y' THEN 'identity' WHEN "GENERATED" = 'A' THEN 'generated' WHEN "DEFAULT" IS NOT NULL THEN 'default' END, NULLIF(colcard, -1) FROM syscat.columns WHERE tabschema = $1{ AND tabname = $2};

-- indexes
SELECT RTRIM(tabschema), tabname, i.indname, CASE WHEN uniquerule = 'P' THEN 1 ELSE 0 END, CASE WHEN uniquerule <> 'D' THEN 1 ELSE 0 END, colseq, colname, CASE colseq WHEN 1 THEN NULLIF(firstkeycard, -1) END FROM syscat.indexes i JOIN syscat.indexcoluse k ON k.indschema = i.indschema AND k.indname = i.indname WHERE tabschema = $1{ AND tabname = $2} AND colorder <> 'I' AND indextype IN ('REG', 'CLUS', 'RCT');

-- delete effects
SELECT CASE WHEN tabschema = $1 THEN tabname ELSE '' END FROM syscat."REFERENCES" WHERE reftabschema = $1 AND reftabname = $2 AND deleterule IN ('C', 'N') AND NOT (tabschema = $1 AND tabname = $2) UNION ALL SELECT '' FROM syscat.triggers WHERE tabschema = $1 AND tabname = $2 AND eventdelete = 'Y' UNION ALL SELECT '' FROM sysibm.sysdummy1 WHERE $2 NOT IN (SELECT tabname FROM syscat.tables WHERE tabschema = $1 AND type = 'T');

-- SELECT * FROM item
SELECT r1."id", r1."qty", r1."price", r1."weight", r1."name", r1."code", r1."flag", r1."image", r1."day", CASE WHEN HOUR(r1."stamp") = 24 AND DAYS(r1."stamp") < 3652059 THEN CAST(DATE(DAYS(r1."stamp") + 1) AS TIMESTAMP(6)) WHEN HOUR(r1."stamp") = 24 THEN TIMESTAMP '9999-12-31 23:59:59.999999' ELSE CAST(r1."stamp" AS TIMESTAMP(6)) END FROM "s"."item" r1;

-- SELECT qty FROM item WHERE id = 7
SELECT r1."qty", r1."id" FROM "s"."item" r1 WHERE (r1."id" = 7);

-- SELECT id FROM item WHERE id IN (1, 2, 3000000000) AND qty IS NOT NULL
SELECT r1."id", r1."qty" FROM "s"."item" r1 WHERE (r1."qty" IS NOT NULL) AND (r1."id" IN (1, 2, 3000000000));

-- SELECT id FROM item WHERE price BETWEEN -1.5 AND 20 OR NOT qty > 0
SELECT r1."id" FROM "s"."item" r1 WHERE (((r1."price" >= -1.5) AND (r1."price" <= 20)) OR (r1."qty" <= 0));

-- SELECT id FROM item WHERE name = 'kiwi'
SELECT r1."id", r1."name" FROM "s"."item" r1 WHERE ((r1."name" = 'kiwi') AND (VARBINARY(r1."name") = VARBINARY('kiwi')));

-- SELECT id FROM item WHERE name IN ('o''k', 'kíwi 🥝', E'a\\\nb')
SELECT r1."id" FROM "s"."item" r1 WHERE ((r1."name" IN ('o''k', 'kíwi 🥝', 'a\
b')) AND (VARBINARY(r1."name") IN (VARBINARY('o''k'), VARBINARY('kíwi 🥝'), VARBINARY('a\
b'))));

-- SELECT id FROM item WHERE name <> ''
SELECT r1."id" FROM "s"."item" r1 WHERE (VARBINARY(r1."name") <> VARBINARY(''));

-- SELECT id FROM item WHERE name >= 'k'
SELECT r1."id" FROM "s"."item" r1 WHERE (VARBINARY(r1."name") >= VARBINARY('k'));

-- SELECT id FROM item WHERE name LIKE 'k%'
SELECT r1."id", r1."name" FROM "s"."item" r1 WHERE (BLOB(r1."name") LIKE BLOB('k%'));

-- SELECT id FROM item WHERE name LIKE '[k]_\%!'
SELECT r1."id", r1."name" FROM "s"."item" r1;

-- SELECT id FROM item WHERE lower(name) = 'kiwi'
SELECT r1."id", r1."name" FROM "s"."item" r1 WHERE ((VARBINARY(LOWER(r1."name")) = VARBINARY('kiwi')) OR (OCTET_LENGTH(r1."name") <> CHARACTER_LENGTH(r1."name", CODEUNITS32)));

-- SELECT id FROM item WHERE length(name) = 4 AND substr(name, 2, 1) || 'x' = 'ix'
SELECT r1."id", r1."name" FROM "s"."item" r1 WHERE (CHARACTER_LENGTH(r1."name", CODEUNITS32) = 4);

-- SELECT id FROM item WHERE coalesce(name, 'none') = 'none'
SELECT r1."id", r1."name" FROM "s"."item" r1 WHERE (VARBINARY(COALESCE(r1."name", 'none')) = VARBINARY('none'));

-- SELECT id FROM item WHERE code = 'AB'
SELECT r1."id", r1."code" FROM "s"."item" r1 WHERE ((r1."code" = 'AB') AND (VARBINARY(RTRIM(r1."code")) = VARBINARY('AB')));

-- SELECT id FROM item WHERE flag
SELECT r1."id" FROM "s"."item" r1 WHERE (CASE r1."flag" WHEN TRUE THEN 1 WHEN FALSE THEN 0 END = 1);

-- SELECT id FROM item WHERE flag IS NOT TRUE AND qty IS DISTINCT FROM 3
SELECT r1."id" FROM "s"."item" r1 WHERE (CASE WHEN (CASE r1."flag" WHEN TRUE THEN 1 WHEN FALSE THEN 0 END = 1) THEN 1 ELSE 0 END = 0) AND (CASE WHEN (r1."qty" = 3) OR ((r1."qty" IS NULL) AND (1 = 0)) THEN 0 ELSE 1 END = 1);

-- SELECT id FROM item WHERE (qty > 1) = flag
SELECT r1."id", r1."qty", r1."flag" FROM "s"."item" r1 WHERE (CASE WHEN (r1."qty" > 1) THEN 1 WHEN NOT (r1."qty" > 1) THEN 0 END = CASE r1."flag" WHEN TRUE THEN 1 WHEN FALSE THEN 0 END);

-- SELECT id FROM item WHERE weight > 0.5
SELECT r1."id" FROM "s"."item" r1 WHERE (r1."weight" > 0.5e0);

-- SELECT id FROM item WHERE image = '\x00ff'
SELECT r1."id", r1."image" FROM "s"."item" r1 WHERE (r1."image" = BX'00ff');

-- SELECT id FROM item WHERE qty * 2 - 1 > qty / 3 + qty % 5
SELECT r1."id" FROM "s"."item" r1 WHERE ((CAST((CAST(r1."qty" AS BIGINT) * 2) AS BIGINT) - 1) > (CAST(BIGINT(BIGINT(r1."qty") / NULLIF(3, 0)) AS BIGINT) + MOD(BIGINT(r1."qty"), NULLIF(5, 0))));

-- SELECT id FROM item WHERE 100 / qty > 1
SELECT r1."id", r1."qty" FROM "s"."item" r1 WHERE ((BIGINT(BIGINT(100) / NULLIF(r1."qty", 0)) > 1) OR (r1."qty" = 0));

-- SELECT id FROM item WHERE abs(price) * 1.1 > greatest(qty, 2)
SELECT r1."id" FROM "s"."item" r1 WHERE ((ABS(r1."price") * 1.1) > CASE WHEN r1."qty" IS NULL OR (2 > r1."qty") THEN 2 ELSE r1."qty" END);

-- SELECT id FROM item WHERE day = '2024-02-29'
SELECT r1."id", r1."day" FROM "s"."item" r1 WHERE (r1."day" = DATE '2024-02-29');

-- SELECT id FROM item WHERE day > '1000-01-01'
SELECT r1."id" FROM "s"."item" r1 WHERE (r1."day" > DATE '1000-01-01');

-- SELECT id FROM item WHERE stamp >= '2024-01-01' AND stamp < '2024-01-02 03:04:05.678901'
SELECT r1."id", r1."stamp" FROM "s"."item" r1 WHERE ((r1."stamp" >= TIMESTAMP '2023-12-31 23:59:59') AND (CASE WHEN HOUR(r1."stamp") = 24 AND DAYS(r1."stamp") < 3652059 THEN CAST(DATE(DAYS(r1."stamp") + 1) AS TIMESTAMP(6)) WHEN HOUR(r1."stamp") = 24 THEN TIMESTAMP '9999-12-31 23:59:59.999999' ELSE CAST(r1."stamp" AS TIMESTAMP(6)) END >= TIMESTAMP '2024-01-01 00:00:00')) AND ((r1."stamp" <= TIMESTAMP '2024-01-02 03:04:06.678901') AND (CASE WHEN HOUR(r1."stamp") = 24 AND DAYS(r1."stamp") < 3652059 THEN CAST(DATE(DAYS(r1."stamp") + 1) AS TIMESTAMP(6)) WHEN HOUR(r1."stamp") = 24 THEN TIMESTAMP '9999-12-31 23:59:59.999999' ELSE CAST(r1."stamp" AS TIMESTAMP(6)) END < TIMESTAMP '2024-01-02 03:04:05.678901'));

-- SELECT id FROM item WHERE extract(year FROM day) = 2024 AND extract(dow FROM day) = 0
SELECT r1."id", r1."day" FROM "s"."item" r1 WHERE (EXTRACT(YEAR FROM r1."day") = 2024) AND ((DAYOFWEEK(r1."day") - 1) = 0);

-- SELECT id FROM item WHERE stamp + interval '1 hour' > '2024-01-01'
SELECT r1."id", CASE WHEN HOUR(r1."stamp") = 24 AND DAYS(r1."stamp") < 3652059 THEN CAST(DATE(DAYS(r1."stamp") + 1) AS TIMESTAMP(6)) WHEN HOUR(r1."stamp") = 24 THEN TIMESTAMP '9999-12-31 23:59:59.999999' ELSE CAST(r1."stamp" AS TIMESTAMP(6)) END FROM "s"."item" r1;

-- SELECT id FROM item LIMIT 5
SELECT r1."id" FROM "s"."item" r1 FETCH FIRST 5 ROWS ONLY;

-- SELECT id FROM item OFFSET 5
SELECT r1."id" FROM "s"."item" r1 OFFSET 5 ROWS;

-- SELECT id FROM item ORDER BY id DESC LIMIT 5 OFFSET 10
SELECT r1."id" FROM "s"."item" r1 ORDER BY r1."id" DESC OFFSET 10 ROWS FETCH NEXT 5 ROWS ONLY;

-- SELECT id FROM item ORDER BY qty LIMIT 5
SELECT r1."id", r1."qty" FROM "s"."item" r1 ORDER BY CASE WHEN r1."qty" IS NULL THEN 1 ELSE 0 END, r1."qty" FETCH FIRST 5 ROWS ONLY;

-- SELECT id FROM item ORDER BY name NULLS FIRST, id LIMIT 5
SELECT r1."id", r1."name" FROM "s"."item" r1 ORDER BY CASE WHEN VARBINARY(r1."name") IS NULL THEN 0 ELSE 1 END, VARBINARY(r1."name"), r1."id" FETCH FIRST 5 ROWS ONLY;

-- SELECT id FROM item WHERE id = 7 FOR UPDATE
SELECT r1."id", r1."qty", r1."price", r1."weight", r1."name", r1."code", r1."flag", r1."image", r1."day", CASE WHEN HOUR(r1."stamp") = 24 AND DAYS(r1."stamp") < 3652059 THEN CAST(DATE(DAYS(r1."stamp") + 1) AS TIMESTAMP(6)) WHEN HOUR(r1."stamp") = 24 THEN TIMESTAMP '9999-12-31 23:59:59.999999' ELSE CAST(r1."stamp" AS TIMESTAMP(6)) END, r1."stamp" FROM "s"."item" r1 WHERE (r1."id" = 7) WITH RS USE AND KEEP UPDATE LOCKS;

-- SELECT count(*) FROM item
SELECT COUNT_BIG(*) FROM "s"."item" r1;

-- SELECT 1 FROM item
SELECT 1 FROM "s"."item" r1;

-- SELECT sum(qty), avg(price), min(day), max(name), count(DISTINCT qty) FROM item
SELECT SUM(CAST(r1."qty" AS DECIMAL(31, 0))), SUM(r1."price"), COUNT_BIG(r1."price"), MIN(r1."day"), r1."name", r1."qty" FROM "s"."item" r1 GROUP BY VARBINARY(r1."name"), r1."name", r1."qty";

-- SELECT bool_or(flag), count(*) FILTER (WHERE qty > 0) FROM item
SELECT CASE WHEN (MAX(CASE CASE r1."flag" WHEN TRUE THEN 1 WHEN FALSE THEN 0 END WHEN 1 THEN 1 WHEN 0 THEN 0 END) = 1) THEN 1 WHEN NOT (MAX(CASE CASE r1."flag" WHEN TRUE THEN 1 WHEN FALSE THEN 0 END WHEN 1 THEN 1 WHEN 0 THEN 0 END) = 1) THEN 0 END, COUNT_BIG(CASE WHEN (r1."qty" > 0) THEN 1 END) FROM "s"."item" r1;

-- SELECT name, count(*) FROM item GROUP BY name HAVING sum(qty) > 10
SELECT r1."name", COUNT_BIG(*) FROM "s"."item" r1 GROUP BY VARBINARY(r1."name"), r1."name" HAVING (SUM(CAST(r1."qty" AS DECIMAL(31, 0))) > 10);

-- SELECT code, sum(price * qty) FROM item GROUP BY code
SELECT r1."qty", r1."price", r1."code" FROM "s"."item" r1;

-- SELECT date_trunc('month', stamp), count(*) FROM item GROUP BY 1 ORDER BY 2 DESC LIMIT 3
SELECT TRUNC_TIMESTAMP(CASE WHEN HOUR(r1."stamp") = 24 AND DAYS(r1."stamp") < 3652059 THEN CAST(DATE(DAYS(r1."stamp") + 1) AS TIMESTAMP(6)) WHEN HOUR(r1."stamp") = 24 THEN TIMESTAMP '9999-12-31 23:59:59.999999' ELSE CAST(r1."stamp" AS TIMESTAMP(6)) END, 'MM'), COUNT_BIG(*) FROM "s"."item" r1 GROUP BY TRUNC_TIMESTAMP(CASE WHEN HOUR(r1."stamp") = 24 AND DAYS(r1."stamp") < 3652059 THEN CAST(DATE(DAYS(r1."stamp") + 1) AS TIMESTAMP(6)) WHEN HOUR(r1."stamp") = 24 THEN TIMESTAMP '9999-12-31 23:59:59.999999' ELSE CAST(r1."stamp" AS TIMESTAMP(6)) END, 'MM') ORDER BY COUNT_BIG(*) DESC FETCH FIRST 3 ROWS ONLY;

-- SELECT DISTINCT qty FROM item
SELECT r1."qty" FROM "s"."item" r1 GROUP BY r1."qty";

-- SELECT i.id, s.amount FROM item i JOIN sale s ON s.item_id = i.id WHERE s.id = 3
SELECT r1."id", r2."amount" FROM "s"."item" r1 JOIN "s"."sale" r2 ON (r1."id" = r2."item_id") WHERE (r2."id" = 3);

-- SELECT count(*) FROM item i JOIN sale s ON s.buyer = i.name
SELECT COUNT_BIG(*) FROM "s"."item" r1 JOIN "s"."sale" r2 ON ((r1."name" = r2."buyer") AND (VARBINARY(r1."name") = VARBINARY(r2."buyer")));

-- SELECT count(*) FROM item i LEFT JOIN (sale s JOIN sale t ON t.id = s.amount) ON s.item_id = i.id
SELECT COUNT_BIG(*) FROM "s"."item" r1 LEFT JOIN ("s"."sale" r2 JOIN "s"."sale" r3 ON (r2."amount" = r3."id")) ON (r2."item_id" = r1."id");

-- SELECT count(*) FROM item i FULL JOIN sale s ON s.item_id = i.id
SELECT COUNT_BIG(*) FROM "s"."item" r1 FULL JOIN "s"."sale" r2 ON (r2."item_id" = r1."id");

-- SELECT count(*) FROM item i WHERE EXISTS (SELECT FROM sale s WHERE s.item_id = i.id)
SELECT COUNT_BIG(*) FROM "s"."item" r1 WHERE EXISTS (SELECT 1 FROM "s"."sale" r2 WHERE (r1."id" = r2."item_id"));

-- SELECT count(*) FROM item i WHERE NOT EXISTS (SELECT FROM sale s WHERE s.item_id = i.id)
SELECT COUNT_BIG(*) FROM "s"."item" r1 WHERE NOT EXISTS (SELECT 1 FROM "s"."sale" r2 WHERE (r2."item_id" = r1."id"));

-- SELECT id FROM item i WHERE qty > (SELECT max(amount) FROM sale s WHERE s.item_id = i.id)
SELECT r1."id" FROM "s"."item" r1 WHERE (r1."qty" > (SELECT MAX(r2."amount") AS c1 FROM "s"."sale" r2 WHERE (r2."item_id" = r1."id")));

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
SELECT COUNT_BIG(*) FROM (SELECT r2."id" AS c1 FROM "s"."item" r2 ORDER BY r2."id" FETCH FIRST 5 ROWS ONLY) s1 JOIN "s"."sale" r3 ON (r3."item_id" < s1.c1);

-- SELECT count(*) FROM item, sale
SELECT COUNT_BIG(*) FROM "s"."item" r1 JOIN "s"."sale" r2 ON (1 = 1);

-- SELECT i.id, s.id FROM item i JOIN sale s ON s.item_id = i.id LIMIT 5
SELECT r1."id" AS c1, r2."id" AS c2 FROM "s"."item" r1 JOIN "s"."sale" r2 ON (r1."id" = r2."item_id") FETCH FIRST 5 ROWS ONLY;

-- SELECT sum(price * price * price * qty) FROM item
SELECT r1."qty", r1."price" FROM "s"."item" r1;

-- INSERT INTO sale (id, buyer) VALUES (1, 'x')
INSERT INTO "s"."sale" ("id", "buyer") VALUES ($1, $2);

-- INSERT INTO sale VALUES (1) ON CONFLICT DO NOTHING RETURNING amount
SELECT r1."amount" FROM NEW TABLE (INSERT INTO "s"."sale" ("id") VALUES ($1)) r1 ORDER BY INPUT SEQUENCE;

-- UPDATE item SET qty = qty + 1, price = price * 1.05, name = 'it''s' WHERE id = 7
SELECT r1."id", r1."qty", r1."price" FROM "s"."item" r1 WHERE (r1."id" = 7) WITH RS USE AND KEEP UPDATE LOCKS;
UPDATE "s"."item" SET "qty" = $1, "price" = $2, "name" = $3 WHERE "item"."id" = $4;

-- UPDATE item SET weight = 0.5, flag = true, day = '2024-02-29', stamp = NULL, image = '\x00ff'
UPDATE "s"."item" SET "weight" = 0.5e0, "flag" = TRUE, "image" = BX'00ff', "day" = DATE '2024-02-29', "stamp" = NULL;

-- UPDATE sale SET amount = 0 WHERE md5(buyer) = '' RETURNING amount
SELECT r1."id", r1."item_id", r1."amount", r1."buyer" FROM "s"."sale" r1 WITH RS USE AND KEEP UPDATE LOCKS;
UPDATE "s"."sale" SET "amount" = $1 WHERE "sale"."id" = $2;

-- DELETE FROM sale WHERE amount > 3
DELETE FROM "s"."sale" WHERE ("sale"."amount" > 3);

-- DELETE FROM sale WHERE md5(buyer) = ''
DELETE FROM "s"."sale" WHERE "sale"."id" = $1;
SELECT r1."id", r1."buyer" FROM "s"."sale" r1 WITH RS USE AND KEEP UPDATE LOCKS;

-- SELECT id FROM item WHERE weight > 5e-324::float8
SELECT r1."id", r1."weight" FROM "s"."item" r1;

-- SELECT id FROM item WHERE stamp > '1582-10-10'
SELECT r1."id" FROM "s"."item" r1 WHERE ((r1."stamp" >= TIMESTAMP '1582-10-09 23:59:59') AND (CASE WHEN HOUR(r1."stamp") = 24 AND DAYS(r1."stamp") < 3652059 THEN CAST(DATE(DAYS(r1."stamp") + 1) AS TIMESTAMP(6)) WHEN HOUR(r1."stamp") = 24 THEN TIMESTAMP '9999-12-31 23:59:59.999999' ELSE CAST(r1."stamp" AS TIMESTAMP(6)) END > TIMESTAMP '1582-10-10 00:00:00'));

-- SELECT id FROM item WHERE substr(name, 1, 2) = 'ki' AND coalesce(stamp, day) > '2024-01-01'
SELECT r1."id", r1."name" FROM "s"."item" r1 WHERE (COALESCE(CASE WHEN HOUR(r1."stamp") = 24 AND DAYS(r1."stamp") < 3652059 THEN CAST(DATE(DAYS(r1."stamp") + 1) AS TIMESTAMP(6)) WHEN HOUR(r1."stamp") = 24 THEN TIMESTAMP '9999-12-31 23:59:59.999999' ELSE CAST(r1."stamp" AS TIMESTAMP(6)) END, CAST(r1."day" AS TIMESTAMP)) > TIMESTAMP '2024-01-01 00:00:00');

-- SELECT id, count(*) OVER (ORDER BY name) FROM item
SELECT r1."id", COUNT_BIG(*) OVER (ORDER BY CASE WHEN VARBINARY(r1."name") IS NULL THEN 1 ELSE 0 END, VARBINARY(r1."name")), r1."name" FROM "s"."item" r1;

-- SELECT id, count(*) OVER (ORDER BY qty, id RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) FROM item
SELECT r1."id", r1."qty" FROM "s"."item" r1;

-- SELECT id, last_value(qty) OVER (ORDER BY id) FROM item
SELECT r1."id", last_value(r1."qty") OVER (ORDER BY r1."id") FROM "s"."item" r1;

-- SELECT sum(price), sum(DISTINCT price) FROM item
SELECT SUM(r1."price"), SUM(DISTINCT r1."price") FROM "s"."item" r1;

-- SELECT count(*) FROM item WHERE name = E'k''íwi\\' AND day::date - '2024-01-01' < 7 AND extract(quarter FROM day) = 1
SELECT COUNT_BIG(*) FROM "s"."item" r1 WHERE ((r1."name" = 'k''íwi\') AND (VARBINARY(r1."name") = VARBINARY('k''íwi\'))) AND ((DAYS(r1."day") - DAYS(DATE '2024-01-01')) < 7) AND (QUARTER(r1."day") = 1);

-- SELECT (SELECT max(amount) FROM sale WHERE item_id = k) FROM generate_series(1, 9) k
SELECT * FROM (SELECT MAX(r1."amount") AS c1, $1 AS c2 FROM "s"."sale" r1 WHERE (r1."item_id" = $2) FETCH FIRST $3 ROWS ONLY) b;

-- SELECT ARRAY(SELECT id FROM sale WHERE item_id = k ORDER BY amount LIMIT 2 OFFSET 1) FROM generate_series(1, 9) k
SELECT * FROM (SELECT r1."id" AS c1, r1."amount" AS c2, $1 AS c3, ROW_NUMBER() OVER (ORDER BY CASE WHEN r1."amount" IS NULL THEN 1 ELSE 0 END, r1."amount") AS c4 FROM "s"."sale" r1 WHERE (r1."item_id" = $2) ORDER BY CASE WHEN r1."amount" IS NULL THEN 1 ELSE 0 END, r1."amount" OFFSET 1 ROWS FETCH NEXT 2 ROWS ONLY) b;

-- SELECT ARRAY(SELECT id FROM sale WHERE item_id = k ORDER BY amount) FROM generate_series(1, 9) k
SELECT * FROM (SELECT r1."id" AS c1, r1."amount" AS c2, $1 AS c3, ROW_NUMBER() OVER (ORDER BY CASE WHEN r1."amount" IS NULL THEN 1 ELSE 0 END, r1."amount") AS c4 FROM "s"."sale" r1 WHERE (r1."item_id" = $2) ORDER BY CASE WHEN r1."amount" IS NULL THEN 1 ELSE 0 END, r1."amount" FETCH FIRST $3 ROWS ONLY) b;
