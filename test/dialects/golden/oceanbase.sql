-- setup
SET character_set_client = utf8mb4, character_set_results = utf8mb4, collation_connection = utf8mb4_general_ci, autocommit = 0, completion_type = 'NO_CHAIN', sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION', sql_auto_is_null = 0, sql_safe_updates = 0, sql_notes = 0, net_write_timeout = 2147483, wait_timeout = 2147483, sql_select_limit = 9223372036854775807, ob_query_timeout = 31536000000000, ob_trx_timeout = 31536000000000, ob_trx_idle_timeout = 31536000000000, _optimizer_cost_based_transformation = 0;

-- isolation
SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ;

-- read only
SET TRANSACTION READ ONLY;

-- savepoint
SAVEPOINT $1;

-- rollback to
ROLLBACK TO SAVEPOINT $1;

-- schemas
SELECT schema_name, schema_name IN ('information_schema', 'mysql', 'performance_schema', 'sys'), CAST(schema_name AS BINARY) <=> CAST(DATABASE() AS BINARY) FROM information_schema.schemata;

-- tables
SELECT table_schema, table_name, table_type LIKE '%VIEW', table_rows, IF(table_type LIKE '%VIEW', NULL, NULLIF(table_comment, '')), engine IN (SELECT engine FROM information_schema.engines WHERE transactions = 'YES') FROM information_schema.tables WHERE table_schema = $1{ AND table_name = $2} AND table_type NOT IN ('SEQUENCE', 'TEMPORARY');

-- columns
SELECT table_schema, table_name, column_name, ordinal_position, IF(data_type IN ('enum', 'set'), IF(column_type LIKE 'enum(''''%' OR column_type LIKE 'enum(%,''''%', 'enum with blank', data_type), REPLACE(SUBSTRING_INDEX(column_type, ' /*', 1), ' zerofill', '')), is_nullable = 'YES', collation_name, NULLIF(column_comment, ''), CASE WHEN extra LIKE '%auto_increment%' THEN 'identity' WHEN generation_expression <> '' THEN 'generated' WHEN column_default <> 'NULL' OR column_default = '' THEN 'default' END, NULL FROM information_schema.columns WHERE table_schema = $1{ AND table_name = $2};

-- indexes
SELECT table_schema, table_name, index_name, index_name = 'PRIMARY', non_unique = 0, seq_in_index, column_name, cardinality FROM information_schema.statistics WHERE table_schema = $1{ AND table_name = $2} AND index_type NOT IN ('FULLTEXT', 'SPATIAL');

-- delete effects
SELECT IF(constraint_schema = $1, table_name, '') FROM information_schema.referential_constraints WHERE unique_constraint_schema = $1 AND referenced_table_name = $2 AND delete_rule NOT IN ('RESTRICT', 'NO ACTION') AND NOT (constraint_schema = $1 AND table_name = $2) UNION ALL SELECT '' FROM information_schema.triggers WHERE event_object_schema = $1 AND event_object_table = $2 AND event_manipulation = 'DELETE';

-- SELECT * FROM item
SELECT r1.`id`, r1.`qty`, r1.`price`, r1.`weight`, r1.`name`, r1.`code`, r1.`flag`, r1.`image`, r1.`day`, r1.`stamp` FROM `s`.`item` r1;

-- SELECT qty FROM item WHERE id = 7
SELECT r1.`qty`, r1.`id` FROM `s`.`item` r1 WHERE (r1.`id` = 7);

-- SELECT id FROM item WHERE id IN (1, 2, 3000000000) AND qty IS NOT NULL
SELECT r1.`id`, r1.`qty` FROM `s`.`item` r1 WHERE (r1.`qty` IS NOT NULL) AND (r1.`id` IN (1, 2, 3000000000));

-- SELECT id FROM item WHERE price BETWEEN -1.5 AND 20 OR NOT qty > 0
SELECT r1.`id` FROM `s`.`item` r1 WHERE (((r1.`price` >= -1.5) AND (r1.`price` <= 20)) OR (r1.`qty` <= 0));

-- SELECT id FROM item WHERE name = 'kiwi'
SELECT r1.`id`, r1.`name` FROM `s`.`item` r1 WHERE ((r1.`name` = 'kiwi') AND (CAST(CONVERT(r1.`name` USING utf8mb4) AS BINARY) = 'kiwi'));

-- SELECT id FROM item WHERE name IN ('o''k', 'kíwi 🥝', E'a\\\nb')
SELECT r1.`id` FROM `s`.`item` r1 WHERE ((r1.`name` IN ('o\'k', 'kíwi 🥝', 'a\\
b')) AND (CAST(CONVERT(r1.`name` USING utf8mb4) AS BINARY) IN ('o\'k', 'kíwi 🥝', 'a\\
b')));

-- SELECT id FROM item WHERE name <> ''
SELECT r1.`id` FROM `s`.`item` r1 WHERE (CAST(CONVERT(r1.`name` USING utf8mb4) AS BINARY) <> '');

-- SELECT id FROM item WHERE name >= 'k'
SELECT r1.`id` FROM `s`.`item` r1 WHERE (CAST(CONVERT(r1.`name` USING utf8mb4) AS BINARY) >= 'k');

-- SELECT id FROM item WHERE name LIKE 'k%'
SELECT r1.`id`, r1.`name` FROM `s`.`item` r1 WHERE (CONVERT(r1.`name` USING utf8mb4) COLLATE utf8mb4_bin LIKE 'k%' ESCAPE '!');

-- SELECT id FROM item WHERE name LIKE '[k]_\%!'
SELECT r1.`id`, r1.`name` FROM `s`.`item` r1 WHERE (CONVERT(r1.`name` USING utf8mb4) COLLATE utf8mb4_bin LIKE '[k]_!%!!' ESCAPE '!');

-- SELECT id FROM item WHERE lower(name) = 'kiwi'
SELECT r1.`id`, r1.`name` FROM `s`.`item` r1 WHERE ((CAST(CONVERT(LOWER(CONVERT(r1.`name` USING utf8mb4)) USING utf8mb4) AS BINARY) = 'kiwi') OR (LENGTH(CONVERT(r1.`name` USING utf8mb4)) <> CHAR_LENGTH(CONVERT(r1.`name` USING utf8mb4))));

-- SELECT id FROM item WHERE length(name) = 4 AND substr(name, 2, 1) || 'x' = 'ix'
SELECT r1.`id`, r1.`name` FROM `s`.`item` r1 WHERE (CHAR_LENGTH(CONVERT(r1.`name` USING utf8mb4)) = 4) AND (CAST(CONVERT(CONCAT(SUBSTRING(CONVERT(r1.`name` USING utf8mb4), 2, 1), 'x') USING utf8mb4) AS BINARY) = 'ix');

-- SELECT id FROM item WHERE coalesce(name, 'none') = 'none'
SELECT r1.`id`, r1.`name` FROM `s`.`item` r1 WHERE (CAST(CONVERT(COALESCE(CONVERT(r1.`name` USING utf8mb4), 'none') USING utf8mb4) AS BINARY) = 'none');

-- SELECT id FROM item WHERE code = 'AB'
SELECT r1.`id`, r1.`code` FROM `s`.`item` r1 WHERE ((r1.`code` = 'AB') AND (CAST(CONVERT(r1.`code` USING utf8mb4) AS BINARY) = 'AB'));

-- SELECT id FROM item WHERE flag
SELECT r1.`id` FROM `s`.`item` r1 WHERE ((r1.`flag` = 1) = 1);

-- SELECT id FROM item WHERE flag IS NOT TRUE AND qty IS DISTINCT FROM 3
SELECT r1.`id` FROM `s`.`item` r1 WHERE (CASE WHEN ((r1.`flag` = 1) = 1) THEN 1 ELSE 0 END = 0) AND (CASE WHEN (r1.`qty` = 3) OR ((r1.`qty` IS NULL) AND (1 = 0)) THEN 0 ELSE 1 END = 1);

-- SELECT id FROM item WHERE (qty > 1) = flag
SELECT r1.`id`, r1.`qty`, r1.`flag` FROM `s`.`item` r1 WHERE ((r1.`qty` > 1) = (r1.`flag` = 1));

-- SELECT id FROM item WHERE weight > 0.5
SELECT r1.`id` FROM `s`.`item` r1 WHERE (r1.`weight` > 0.5e0);

-- SELECT id FROM item WHERE image = '\x00ff'
SELECT r1.`id`, r1.`image` FROM `s`.`item` r1 WHERE (r1.`image` = _binary X'00ff');

-- SELECT id FROM item WHERE qty * 2 - 1 > qty / 3 + qty % 5
SELECT r1.`id` FROM `s`.`item` r1 WHERE (((r1.`qty` * 2) - 1) > ((r1.`qty` DIV 3) + (r1.`qty` % 5)));

-- SELECT id FROM item WHERE 100 / qty > 1
SELECT r1.`id`, r1.`qty` FROM `s`.`item` r1 WHERE (((100 DIV r1.`qty`) > 1) OR (r1.`qty` = 0));

-- SELECT id FROM item WHERE abs(price) * 1.1 > greatest(qty, 2)
SELECT r1.`id` FROM `s`.`item` r1 WHERE ((ABS(r1.`price`) * 1.1) > CASE WHEN r1.`qty` IS NULL OR (2 > r1.`qty`) THEN 2 ELSE r1.`qty` END);

-- SELECT id FROM item WHERE day = '2024-02-29'
SELECT r1.`id`, r1.`day` FROM `s`.`item` r1 WHERE (r1.`day` = DATE '2024-02-29');

-- SELECT id FROM item WHERE day > '1000-01-01'
SELECT r1.`id` FROM `s`.`item` r1 WHERE (r1.`day` > DATE '1000-01-01');

-- SELECT id FROM item WHERE stamp >= '2024-01-01' AND stamp < '2024-01-02 03:04:05.678901'
SELECT r1.`id`, r1.`stamp` FROM `s`.`item` r1 WHERE (r1.`stamp` >= TIMESTAMP '2024-01-01 00:00:00') AND ((r1.`stamp` < TIMESTAMP '2024-01-02 03:04:05.678901') AND (r1.`stamp` > 0));

-- SELECT id FROM item WHERE extract(year FROM day) = 2024 AND extract(dow FROM day) = 0
SELECT r1.`id`, r1.`day` FROM `s`.`item` r1 WHERE (EXTRACT(YEAR FROM CASE WHEN r1.`day` <> 0 THEN r1.`day` END) = 2024) AND ((DAYOFWEEK(CASE WHEN r1.`day` <> 0 THEN r1.`day` END) - 1) = 0);

-- SELECT id FROM item WHERE stamp + interval '1 hour' > '2024-01-01'
SELECT r1.`id`, r1.`stamp` FROM `s`.`item` r1 WHERE (((CASE WHEN r1.`stamp` <> 0 THEN r1.`stamp` END + INTERVAL (3600000000 DIV 60000000) MINUTE + INTERVAL (3600000000 % 60000000) MICROSECOND) > TIMESTAMP '2024-01-01 00:00:00') OR (CASE WHEN r1.`stamp` <> 0 THEN r1.`stamp` END IS NOT NULL AND IFNULL(YEAR((CASE WHEN r1.`stamp` <> 0 THEN r1.`stamp` END + INTERVAL (3600000000 DIV 60000000) MINUTE + INTERVAL (3600000000 % 60000000) MICROSECOND)), 0) = 0));

-- SELECT id FROM item LIMIT 5
SELECT r1.`id` FROM `s`.`item` r1 LIMIT 5;

-- SELECT id FROM item OFFSET 5
SELECT r1.`id` FROM `s`.`item` r1 LIMIT 4611686018427387904 OFFSET 5;

-- SELECT id FROM item ORDER BY id DESC LIMIT 5 OFFSET 10
SELECT r1.`id` FROM `s`.`item` r1 ORDER BY r1.`id` DESC LIMIT 5 OFFSET 10;

-- SELECT id FROM item ORDER BY qty LIMIT 5
SELECT r1.`id`, r1.`qty` FROM `s`.`item` r1 ORDER BY CASE WHEN r1.`qty` IS NULL THEN 1 ELSE 0 END, r1.`qty` LIMIT 5;

-- SELECT id FROM item ORDER BY name NULLS FIRST, id LIMIT 5
SELECT r1.`id`, r1.`name` FROM `s`.`item` r1 ORDER BY CAST(CONVERT(r1.`name` USING utf8mb4) AS BINARY), r1.`id` LIMIT 5;

-- SELECT id FROM item WHERE id = 7 FOR UPDATE
SELECT r1.`id`, r1.`qty`, r1.`price`, r1.`weight`, r1.`name`, r1.`code`, r1.`flag`, r1.`image`, r1.`day`, r1.`stamp` FROM `s`.`item` r1 WHERE (r1.`id` = 7) FOR UPDATE;

-- SELECT count(*) FROM item
SELECT COUNT(*) FROM `s`.`item` r1;

-- SELECT 1 FROM item
SELECT 1 FROM `s`.`item` r1;

-- SELECT sum(qty), avg(price), min(day), max(name), count(DISTINCT qty) FROM item
SELECT SUM(r1.`qty`), SUM(r1.`price`), COUNT(r1.`price`), MIN(CASE WHEN r1.`day` <> 0 THEN r1.`day` END), CONVERT(MAX(CAST(CONVERT(r1.`name` USING utf8mb4) AS BINARY)) USING utf8mb4), COUNT(DISTINCT r1.`qty`) FROM `s`.`item` r1;

-- SELECT bool_or(flag), count(*) FILTER (WHERE qty > 0) FROM item
SELECT (MAX(CASE (r1.`flag` = 1) WHEN 1 THEN 1 WHEN 0 THEN 0 END) = 1), COUNT(CASE WHEN (r1.`qty` > 0) THEN 1 END) FROM `s`.`item` r1;

-- SELECT name, count(*) FROM item GROUP BY name HAVING sum(qty) > 10
SELECT CONVERT(CAST(CONVERT(r1.`name` USING utf8mb4) AS BINARY) USING utf8mb4), COUNT(*) FROM `s`.`item` r1 GROUP BY CAST(CONVERT(r1.`name` USING utf8mb4) AS BINARY) HAVING (SUM(r1.`qty`) > 10);

-- SELECT code, sum(price * qty) FROM item GROUP BY code
SELECT CONVERT(CAST(CONVERT(r1.`code` USING utf8mb4) AS BINARY) USING utf8mb4), SUM((r1.`price` * CAST(r1.`qty` AS DECIMAL(20)))) FROM `s`.`item` r1 GROUP BY CAST(CONVERT(r1.`code` USING utf8mb4) AS BINARY);

-- SELECT date_trunc('month', stamp), count(*) FROM item GROUP BY 1 ORDER BY 2 DESC LIMIT 3
SELECT CAST(DATE_FORMAT(CASE WHEN r1.`stamp` <> 0 THEN r1.`stamp` END, '%Y-%m-01') AS DATETIME), COUNT(*) FROM `s`.`item` r1 GROUP BY CAST(DATE_FORMAT(CASE WHEN r1.`stamp` <> 0 THEN r1.`stamp` END, '%Y-%m-01') AS DATETIME) ORDER BY COUNT(*) DESC LIMIT 3;

-- SELECT DISTINCT qty FROM item
SELECT r1.`qty` FROM `s`.`item` r1 GROUP BY r1.`qty`;

-- SELECT i.id, s.amount FROM item i JOIN sale s ON s.item_id = i.id WHERE s.id = 3
SELECT r1.`id`, r2.`amount` FROM `s`.`item` r1 JOIN `s`.`sale` r2 ON (r1.`id` = r2.`item_id`) WHERE (r2.`id` = 3);

-- SELECT count(*) FROM item i JOIN sale s ON s.buyer = i.name
SELECT COUNT(*) FROM `s`.`item` r1 JOIN `s`.`sale` r2 ON ((r1.`name` = r2.`buyer`) AND (CAST(CONVERT(r1.`name` USING utf8mb4) AS BINARY) = CAST(CONVERT(r2.`buyer` USING utf8mb4) AS BINARY)));

-- SELECT count(*) FROM item i LEFT JOIN (sale s JOIN sale t ON t.id = s.amount) ON s.item_id = i.id
SELECT COUNT(*) FROM `s`.`item` r1 LEFT JOIN (`s`.`sale` r2 JOIN `s`.`sale` r3 ON (r2.`amount` = r3.`id`)) ON (r2.`item_id` = r1.`id`);

-- SELECT count(*) FROM item i FULL JOIN sale s ON s.item_id = i.id
SELECT COUNT(*) FROM (SELECT 1 AS c1 FROM `s`.`item` r2 LEFT JOIN `s`.`sale` r3 ON (r3.`item_id` = r2.`id`) UNION ALL SELECT 1 AS c1 FROM `s`.`sale` r4 WHERE NOT EXISTS (SELECT 1 FROM `s`.`item` r5 WHERE (r4.`item_id` = r5.`id`))) s1;

-- SELECT count(*) FROM item i WHERE EXISTS (SELECT FROM sale s WHERE s.item_id = i.id)
SELECT COUNT(*) FROM `s`.`item` r1 WHERE EXISTS (SELECT 1 FROM `s`.`sale` r2 WHERE (r1.`id` = r2.`item_id`));

-- SELECT count(*) FROM item i WHERE NOT EXISTS (SELECT FROM sale s WHERE s.item_id = i.id)
SELECT COUNT(*) FROM `s`.`item` r1 WHERE NOT EXISTS (SELECT 1 FROM `s`.`sale` r2 WHERE (r2.`item_id` = r1.`id`));

-- SELECT id FROM item i WHERE qty > (SELECT max(amount) FROM sale s WHERE s.item_id = i.id)
SELECT r1.`id` FROM `s`.`item` r1 WHERE (r1.`qty` > (SELECT MAX(r2.`amount`) AS c1 FROM `s`.`sale` r2 WHERE (r2.`item_id` = r1.`id`)));

-- SELECT max(total) FROM (SELECT sum(amount) AS total FROM sale GROUP BY item_id) t
SELECT MAX(s1.c1) FROM (SELECT SUM(r2.`amount`) AS c1 FROM `s`.`sale` r2 GROUP BY r2.`item_id`) s1;

-- SELECT id, rank() OVER (PARTITION BY qty ORDER BY id) FROM item
SELECT r1.`id`, rank() OVER (PARTITION BY r1.`qty` ORDER BY r1.`id`), r1.`qty` FROM `s`.`item` r1;

-- SELECT id, row_number() OVER (), sum(qty) OVER (ORDER BY id ROWS 2 PRECEDING) FROM item
SELECT r1.`id`, r1.`qty` FROM `s`.`item` r1 ORDER BY r1.`id`;

-- SELECT id, count(*) OVER (ORDER BY qty RANGE 2 PRECEDING) FROM item
SELECT r1.`id`, r1.`qty` FROM `s`.`item` r1;

-- SELECT sum((SELECT max(amount) FROM sale s WHERE s.item_id = i.id)) FROM item i
SELECT MAX(r1.`amount`) FROM `s`.`sale` r1 WHERE (r1.`item_id` = $1);
SELECT r1.`id` FROM `s`.`item` r1;

-- SELECT (SELECT max(amount) FROM sale s WHERE s.item_id = i.id), count(*) FROM item i GROUP BY 1
SELECT MAX(r1.`amount`) FROM `s`.`sale` r1 WHERE (r1.`item_id` = $1);
SELECT r1.`id` FROM `s`.`item` r1;

-- SELECT count(*) FROM (SELECT id FROM item ORDER BY id LIMIT 5) i JOIN sale s ON s.item_id < i.id
SELECT COUNT(*) FROM (SELECT r2.`id` AS c1 FROM `s`.`item` r2 ORDER BY r2.`id` LIMIT 5) s1 JOIN `s`.`sale` r3 ON (r3.`item_id` < s1.c1);

-- SELECT count(*) FROM item, sale
SELECT COUNT(*) FROM `s`.`item` r1 JOIN `s`.`sale` r2 ON (1 = 1);

-- SELECT i.id, s.id FROM item i JOIN sale s ON s.item_id = i.id LIMIT 5
SELECT r1.`id` AS c1, r2.`id` AS c2 FROM `s`.`item` r1 JOIN `s`.`sale` r2 ON (r1.`id` = r2.`item_id`) LIMIT 5;

-- SELECT sum(price * price * price * qty) FROM item
SELECT SUM((((r1.`price` * r1.`price`) * r1.`price`) * CAST(r1.`qty` AS DECIMAL(20)))) FROM `s`.`item` r1;

-- INSERT INTO sale (id, buyer) VALUES (1, 'x')
INSERT INTO `s`.`sale` (`id`, `buyer`) VALUES ($1, $2);

-- INSERT INTO sale VALUES (1) ON CONFLICT DO NOTHING RETURNING amount
INSERT INTO `s`.`sale` (`id`) VALUES ($1);

-- UPDATE item SET qty = qty + 1, price = price * 1.05, name = 'it''s' WHERE id = 7
UPDATE `s`.`item` SET `qty` = (`item`.`qty` + 1), `price` = ROUND((`item`.`price` * 1.05), 2), `name` = 'it\'s' WHERE (`item`.`id` = 7);

-- UPDATE item SET weight = 0.5, flag = true, day = '2024-02-29', stamp = NULL, image = '\x00ff'
UPDATE `s`.`item` SET `weight` = 0.5e0, `flag` = 1, `image` = _binary X'00ff', `day` = DATE '2024-02-29', `stamp` = CASE WHEN NOT (`stamp` > 0) THEN `stamp` END;

-- UPDATE sale SET amount = 0 WHERE md5(buyer) = '' RETURNING amount
SELECT r1.`id`, r1.`item_id`, r1.`amount`, r1.`buyer` FROM `s`.`sale` r1 FOR UPDATE;
UPDATE `s`.`sale` SET `amount` = $1 WHERE `sale`.`id` = $2;

-- DELETE FROM sale WHERE amount > 3
DELETE FROM `s`.`sale` WHERE (`sale`.`amount` > 3);

-- DELETE FROM sale WHERE md5(buyer) = ''
DELETE FROM `s`.`sale` WHERE `sale`.`id` = $1;
SELECT r1.`id`, r1.`buyer` FROM `s`.`sale` r1 FOR UPDATE;

-- SELECT id FROM item WHERE weight > 5e-324::float8
SELECT r1.`id` FROM `s`.`item` r1 WHERE (r1.`weight` > 5e-324);

-- SELECT id FROM item WHERE stamp > '1582-10-10'
SELECT r1.`id` FROM `s`.`item` r1 WHERE (r1.`stamp` > TIMESTAMP '1582-10-10 00:00:00');

-- SELECT id FROM item WHERE substr(name, 1, 2) = 'ki' AND coalesce(stamp, day) > '2024-01-01'
SELECT r1.`id`, r1.`stamp`, r1.`day`, r1.`name` FROM `s`.`item` r1 WHERE (COALESCE(CASE WHEN r1.`stamp` <> 0 THEN r1.`stamp` END, CAST(CASE WHEN r1.`day` <> 0 THEN r1.`day` END AS DATETIME)) > TIMESTAMP '2024-01-01 00:00:00') AND (CAST(CONVERT(SUBSTRING(CONVERT(r1.`name` USING utf8mb4), 1, 2) USING utf8mb4) AS BINARY) = 'ki');

-- SELECT id, count(*) OVER (ORDER BY name) FROM item
SELECT r1.`id`, COUNT(*) OVER (ORDER BY CASE WHEN CAST(CONVERT(r1.`name` USING utf8mb4) AS BINARY) IS NULL THEN 1 ELSE 0 END, CAST(CONVERT(r1.`name` USING utf8mb4) AS BINARY)), r1.`name` FROM `s`.`item` r1;

-- SELECT id, count(*) OVER (ORDER BY qty, id RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) FROM item
SELECT r1.`id`, COUNT(*) OVER (ORDER BY CASE WHEN r1.`qty` IS NULL THEN 1 ELSE 0 END, r1.`qty`, r1.`id` RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING), r1.`qty` FROM `s`.`item` r1;

-- SELECT id, last_value(qty) OVER (ORDER BY id) FROM item
SELECT r1.`id`, last_value(r1.`qty`) OVER (ORDER BY r1.`id`) FROM `s`.`item` r1;

-- SELECT sum(price), sum(DISTINCT price) FROM item
SELECT SUM(r1.`price`), SUM(DISTINCT r1.`price`) FROM `s`.`item` r1;

-- SELECT count(*) FROM item WHERE name = E'k''íwi\\' AND day::date - '2024-01-01' < 7 AND extract(quarter FROM day) = 1
SELECT COUNT(*) FROM `s`.`item` r1 WHERE ((r1.`name` = 'k\'íwi\\') AND (CAST(CONVERT(r1.`name` USING utf8mb4) AS BINARY) = 'k\'íwi\\')) AND (DATEDIFF(CASE WHEN r1.`day` <> 0 THEN r1.`day` END, DATE '2024-01-01') < 7) AND (QUARTER(CASE WHEN r1.`day` <> 0 THEN r1.`day` END) = 1);

-- SELECT (SELECT max(amount) FROM sale WHERE item_id = k) FROM generate_series(1, 9) k
SELECT * FROM (SELECT MAX(r1.`amount`) AS c1, $1 AS c2 FROM `s`.`sale` r1 WHERE (r1.`item_id` = $2) LIMIT $3) b;

-- SELECT ARRAY(SELECT id FROM sale WHERE item_id = k ORDER BY amount LIMIT 2 OFFSET 1) FROM generate_series(1, 9) k
SELECT * FROM (SELECT r1.`id` AS c1, r1.`amount` AS c2, $1 AS c3, ROW_NUMBER() OVER (ORDER BY CASE WHEN r1.`amount` IS NULL THEN 1 ELSE 0 END, r1.`amount`) AS c4 FROM `s`.`sale` r1 WHERE (r1.`item_id` = $2) ORDER BY CASE WHEN r1.`amount` IS NULL THEN 1 ELSE 0 END, r1.`amount` LIMIT 2 OFFSET 1) b;

-- SELECT ARRAY(SELECT id FROM sale WHERE item_id = k ORDER BY amount) FROM generate_series(1, 9) k
SELECT * FROM (SELECT r1.`id` AS c1, r1.`amount` AS c2, $1 AS c3, ROW_NUMBER() OVER (ORDER BY CASE WHEN r1.`amount` IS NULL THEN 1 ELSE 0 END, r1.`amount`) AS c4 FROM `s`.`sale` r1 WHERE (r1.`item_id` = $2) ORDER BY CASE WHEN r1.`amount` IS NULL THEN 1 ELSE 0 END, r1.`amount` LIMIT $3) b;
