-- setup
SET hive.compute.query.using.stats=false;

-- setup
SET hive.optimize.metadataonly=false;

-- setup
SET hive.variable.substitute=false;

-- SELECT * FROM item
SELECT r1.`id`, r1.`qty`, r1.`price`, r1.`weight`, r1.`name`, r1.`code`, r1.`flag`, r1.`image`, r1.`day`, CAST(SUBSTR(CAST(r1.`stamp` AS STRING), 1, 26) AS TIMESTAMP) FROM `s`.`item` r1;

-- SELECT qty FROM item WHERE id = 7
SELECT r1.`qty`, r1.`id` FROM `s`.`item` r1 WHERE (r1.`id` = 7);

-- SELECT id FROM item WHERE id IN (1, 2, 3000000000) AND qty IS NOT NULL
SELECT r1.`id`, r1.`qty` FROM `s`.`item` r1 WHERE (r1.`qty` IS NOT NULL) AND (r1.`id` IN (1, 2, 3000000000));

-- SELECT id FROM item WHERE price BETWEEN -1.5 AND 20 OR NOT qty > 0
SELECT r1.`id` FROM `s`.`item` r1 WHERE (((r1.`price` >= -1.5BD) AND (r1.`price` <= 20BD)) OR (r1.`qty` <= 0));

-- SELECT id FROM item WHERE name = 'kiwi'
SELECT r1.`id`, r1.`name` FROM `s`.`item` r1 WHERE (r1.`name` = 'kiwi');

-- SELECT id FROM item WHERE name IN ('o''k', 'kíwi 🥝', E'a\\\nb')
SELECT r1.`id`, r1.`name` FROM `s`.`item` r1;

-- SELECT id FROM item WHERE name <> ''
SELECT r1.`id` FROM `s`.`item` r1 WHERE (r1.`name` <> '');

-- SELECT id FROM item WHERE name >= 'k'
SELECT r1.`id` FROM `s`.`item` r1 WHERE (CONCAT(r1.`name`, '') >= 'k');

-- SELECT id FROM item WHERE name LIKE 'k%'
SELECT r1.`id`, r1.`name` FROM `s`.`item` r1 WHERE ((r1.`name` LIKE 'k%') OR (r1.`name` RLIKE '[^ -~\\x{a0}-\\x{2027}\\x{202a}-\\x{ffff}]'));

-- SELECT id FROM item WHERE name LIKE '[k]_\%!'
SELECT r1.`id`, r1.`name` FROM `s`.`item` r1;

-- SELECT id FROM item WHERE lower(name) = 'kiwi'
SELECT r1.`id`, r1.`name` FROM `s`.`item` r1 WHERE ((LOWER(r1.`name`) = 'kiwi') OR (r1.`name` RLIKE '[^ -~]'));

-- SELECT id FROM item WHERE length(name) = 4 AND substr(name, 2, 1) || 'x' = 'ix'
SELECT r1.`id`, r1.`name` FROM `s`.`item` r1 WHERE ((LENGTH(r1.`name`) = 4) OR (r1.`name` RLIKE '[^ -~]')) AND ((CONCAT(CAST(SUBSTR(r1.`name`, 2, 1) AS STRING), CAST('x' AS STRING)) = 'ix') OR (r1.`name` RLIKE '[^ -~]'));

-- SELECT id FROM item WHERE coalesce(name, 'none') = 'none'
SELECT r1.`id`, r1.`name` FROM `s`.`item` r1 WHERE (COALESCE(r1.`name`, 'none') = 'none');

-- SELECT id FROM item WHERE code = 'AB'
SELECT r1.`id`, r1.`code` FROM `s`.`item` r1;

-- SELECT id FROM item WHERE flag
SELECT r1.`id` FROM `s`.`item` r1 WHERE (r1.`flag` = (1 = 1));

-- SELECT id FROM item WHERE flag IS NOT TRUE AND qty IS DISTINCT FROM 3
SELECT r1.`id` FROM `s`.`item` r1 WHERE (CASE WHEN (r1.`flag` = (1 = 1)) THEN 1 ELSE 0 END = 0) AND (CASE WHEN (r1.`qty` = 3) OR ((r1.`qty` IS NULL) AND (1 = 0)) THEN 0 ELSE 1 END = 1);

-- SELECT id FROM item WHERE (qty > 1) = flag
SELECT r1.`id`, r1.`qty`, r1.`flag` FROM `s`.`item` r1 WHERE ((r1.`qty` > 1) = r1.`flag`);

-- SELECT id FROM item WHERE weight > 0.5
SELECT r1.`id`, r1.`weight` FROM `s`.`item` r1;

-- SELECT id FROM item WHERE image = '\x00ff'
SELECT r1.`id`, r1.`image` FROM `s`.`item` r1;

-- SELECT id FROM item WHERE qty * 2 - 1 > qty / 3 + qty % 5
SELECT r1.`id` FROM `s`.`item` r1 WHERE ((CAST((CAST(r1.`qty` AS BIGINT) * 2) AS BIGINT) - 1) > (CAST((CAST(r1.`qty` AS BIGINT) DIV NULLIF(3, 0)) AS BIGINT) + (r1.`qty` % NULLIF(5, 0))));

-- SELECT id FROM item WHERE 100 / qty > 1
SELECT r1.`id`, r1.`qty` FROM `s`.`item` r1 WHERE (((CAST(100 AS BIGINT) DIV NULLIF(r1.`qty`, 0)) > 1) OR (r1.`qty` = 0));

-- SELECT id FROM item WHERE abs(price) * 1.1 > greatest(qty, 2)
SELECT r1.`id` FROM `s`.`item` r1 WHERE ((ABS(r1.`price`) * 1.1BD) > CASE WHEN r1.`qty` IS NULL OR (2 > r1.`qty`) THEN 2 ELSE r1.`qty` END);

-- SELECT id FROM item WHERE day = '2024-02-29'
SELECT r1.`id`, r1.`day` FROM `s`.`item` r1 WHERE (r1.`day` = DATE '2024-02-29');

-- SELECT id FROM item WHERE day > '1000-01-01'
SELECT r1.`id` FROM `s`.`item` r1 WHERE (r1.`day` > DATE '1000-01-01');

-- SELECT id FROM item WHERE stamp >= '2024-01-01' AND stamp < '2024-01-02 03:04:05.678901'
SELECT r1.`id`, r1.`stamp` FROM `s`.`item` r1 WHERE ((r1.`stamp` >= CAST('2023-12-31 23:59:59' AS TIMESTAMP)) AND (CAST(SUBSTR(CAST(r1.`stamp` AS STRING), 1, 26) AS TIMESTAMP) >= CAST('2024-01-01 00:00:00' AS TIMESTAMP))) AND ((r1.`stamp` <= CAST('2024-01-02 03:04:06.678901' AS TIMESTAMP)) AND (CAST(SUBSTR(CAST(r1.`stamp` AS STRING), 1, 26) AS TIMESTAMP) < CAST('2024-01-02 03:04:05.678901' AS TIMESTAMP)));

-- SELECT id FROM item WHERE extract(year FROM day) = 2024 AND extract(dow FROM day) = 0
SELECT r1.`id`, r1.`day` FROM `s`.`item` r1 WHERE (EXTRACT(YEAR FROM r1.`day`) = 2024);

-- SELECT id FROM item WHERE stamp + interval '1 hour' > '2024-01-01'
SELECT r1.`id`, CAST(SUBSTR(CAST(r1.`stamp` AS STRING), 1, 26) AS TIMESTAMP) FROM `s`.`item` r1;

-- SELECT id FROM item LIMIT 5
SELECT r1.`id` FROM `s`.`item` r1 LIMIT 5;

-- SELECT id FROM item OFFSET 5
SELECT r1.`id` FROM `s`.`item` r1;

-- SELECT id FROM item ORDER BY id DESC LIMIT 5 OFFSET 10
SELECT r1.`id` FROM `s`.`item` r1 ORDER BY r1.`id` DESC;

-- SELECT id FROM item ORDER BY qty LIMIT 5
SELECT r1.`id`, r1.`qty` FROM `s`.`item` r1 ORDER BY r1.`qty` NULLS LAST LIMIT 5;

-- SELECT id FROM item ORDER BY name NULLS FIRST, id LIMIT 5
SELECT r1.`id`, r1.`name` FROM `s`.`item` r1 ORDER BY CONCAT(r1.`name`, '') NULLS FIRST, r1.`id` LIMIT 5;

-- SELECT id FROM item WHERE id = 7 FOR UPDATE

-- SELECT count(*) FROM item
SELECT COUNT(*) FROM `s`.`item` r1;

-- SELECT 1 FROM item
SELECT 1 FROM `s`.`item` r1;

-- SELECT sum(qty), avg(price), min(day), max(name), count(DISTINCT qty) FROM item
SELECT SUM(CAST(r1.`qty` AS DECIMAL(31, 0))), SUM(r1.`price`), COUNT(r1.`price`), MIN(r1.`day`), MAX(CONCAT(r1.`name`, '')), COUNT(DISTINCT r1.`qty`) FROM `s`.`item` r1;

-- SELECT bool_or(flag), count(*) FILTER (WHERE qty > 0) FROM item
SELECT (MAX(CASE r1.`flag` WHEN (1 = 1) THEN 1 WHEN (0 = 1) THEN 0 END) = 1), COUNT(CASE WHEN (r1.`qty` > 0) THEN 1 END) FROM `s`.`item` r1;

-- SELECT name, count(*) FROM item GROUP BY name HAVING sum(qty) > 10
SELECT r1.`name`, COUNT(*) FROM `s`.`item` r1 GROUP BY r1.`name` HAVING (SUM(CAST(r1.`qty` AS DECIMAL(31, 0))) > 10);

-- SELECT code, sum(price * qty) FROM item GROUP BY code
SELECT r1.`qty`, r1.`price`, r1.`code` FROM `s`.`item` r1;

-- SELECT date_trunc('month', stamp), count(*) FROM item GROUP BY 1 ORDER BY 2 DESC LIMIT 3
SELECT CAST(CONCAT(SUBSTR(CAST(CAST(SUBSTR(CAST(r1.`stamp` AS STRING), 1, 26) AS TIMESTAMP) AS STRING), 1, 7), '-01 00:00:00') AS TIMESTAMP), COUNT(*) FROM `s`.`item` r1 GROUP BY CAST(CONCAT(SUBSTR(CAST(CAST(SUBSTR(CAST(r1.`stamp` AS STRING), 1, 26) AS TIMESTAMP) AS STRING), 1, 7), '-01 00:00:00') AS TIMESTAMP) ORDER BY COUNT(*) DESC LIMIT 3;

-- SELECT DISTINCT qty FROM item
SELECT r1.`qty` FROM `s`.`item` r1 GROUP BY r1.`qty`;

-- SELECT i.id, s.amount FROM item i JOIN sale s ON s.item_id = i.id WHERE s.id = 3
SELECT r1.`id`, r2.`amount` FROM `s`.`item` r1 JOIN `s`.`sale` r2 ON (r1.`id` = r2.`item_id`) WHERE (r2.`id` = 3);

-- SELECT count(*) FROM item i JOIN sale s ON s.buyer = i.name
SELECT COUNT(*) FROM `s`.`item` r1 JOIN `s`.`sale` r2 ON (r1.`name` = r2.`buyer`);

-- SELECT count(*) FROM item i LEFT JOIN (sale s JOIN sale t ON t.id = s.amount) ON s.item_id = i.id
SELECT r1.`id` FROM `s`.`item` r1;
SELECT r1.`item_id`, COUNT(*) FROM `s`.`sale` r1 JOIN `s`.`sale` r2 ON (r1.`amount` = r2.`id`) GROUP BY r1.`item_id`;

-- SELECT count(*) FROM item i FULL JOIN sale s ON s.item_id = i.id
SELECT COUNT(*) FROM `s`.`item` r1 FULL JOIN `s`.`sale` r2 ON (r2.`item_id` = r1.`id`);

-- SELECT count(*) FROM item i WHERE EXISTS (SELECT FROM sale s WHERE s.item_id = i.id)
SELECT r1.`id` FROM `s`.`item` r1 ORDER BY r1.`id`;
SELECT r1.`item_id` FROM `s`.`sale` r1;

-- SELECT count(*) FROM item i WHERE NOT EXISTS (SELECT FROM sale s WHERE s.item_id = i.id)
SELECT r1.`id` FROM `s`.`item` r1;
SELECT r1.`item_id` FROM `s`.`sale` r1;

-- SELECT id FROM item i WHERE qty > (SELECT max(amount) FROM sale s WHERE s.item_id = i.id)
SELECT MAX(r1.`amount`) FROM `s`.`sale` r1 WHERE (r1.`item_id` = $1);
SELECT r1.`id`, r1.`qty` FROM `s`.`item` r1;

-- SELECT max(total) FROM (SELECT sum(amount) AS total FROM sale GROUP BY item_id) t
SELECT SUM(CAST(r1.`amount` AS DECIMAL(31, 0))), r1.`item_id` FROM `s`.`sale` r1 GROUP BY r1.`item_id`;

-- SELECT id, rank() OVER (PARTITION BY qty ORDER BY id) FROM item
SELECT r1.`id`, r1.`qty` FROM `s`.`item` r1;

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
SELECT r1.`id` FROM `s`.`item` r1 ORDER BY r1.`id` LIMIT 5;
SELECT r1.`item_id`, COUNT(*) FROM `s`.`sale` r1 GROUP BY r1.`item_id`;

-- SELECT count(*) FROM item, sale
SELECT COUNT(*) FROM `s`.`item` r1 JOIN `s`.`sale` r2 ON (1 = 1);

-- SELECT i.id, s.id FROM item i JOIN sale s ON s.item_id = i.id LIMIT 5
SELECT r1.`id` AS c1, r2.`id` AS c2 FROM `s`.`item` r1 JOIN `s`.`sale` r2 ON (r1.`id` = r2.`item_id`) LIMIT 5;

-- SELECT sum(price * price * price * qty) FROM item
SELECT r1.`qty`, r1.`price` FROM `s`.`item` r1;

-- INSERT INTO sale (id, buyer) VALUES (1, 'x')
INSERT INTO `s`.`sale` (`id`, `buyer`) VALUES ($1, $2);

-- INSERT INTO sale VALUES (1) ON CONFLICT DO NOTHING RETURNING amount

-- UPDATE item SET qty = qty + 1, price = price * 1.05, name = 'it''s' WHERE id = 7

-- UPDATE item SET weight = 0.5, flag = true, day = '2024-02-29', stamp = NULL, image = '\x00ff'

-- UPDATE sale SET amount = 0 WHERE md5(buyer) = '' RETURNING amount

-- DELETE FROM sale WHERE amount > 3

-- DELETE FROM sale WHERE md5(buyer) = ''

-- SELECT id FROM item WHERE weight > 5e-324::float8
SELECT r1.`id`, r1.`weight` FROM `s`.`item` r1;

-- SELECT id FROM item WHERE stamp > '1582-10-10'
SELECT r1.`id` FROM `s`.`item` r1 WHERE ((r1.`stamp` >= CAST('1582-10-09 23:59:59' AS TIMESTAMP)) AND (CAST(SUBSTR(CAST(r1.`stamp` AS STRING), 1, 26) AS TIMESTAMP) > CAST('1582-10-10 00:00:00' AS TIMESTAMP)));

-- SELECT id FROM item WHERE substr(name, 1, 2) = 'ki' AND coalesce(stamp, day) > '2024-01-01'
SELECT r1.`id`, r1.`name`, r1.`stamp`, r1.`day` FROM `s`.`item` r1 WHERE (COALESCE(CAST(SUBSTR(CAST(r1.`stamp` AS STRING), 1, 26) AS TIMESTAMP), CAST(r1.`day` AS TIMESTAMP)) > CAST('2024-01-01 00:00:00' AS TIMESTAMP)) AND ((SUBSTR(r1.`name`, 1, 2) = 'ki') OR (r1.`name` RLIKE '[^ -~]'));

-- SELECT id, count(*) OVER (ORDER BY name) FROM item
SELECT r1.`id`, r1.`name` FROM `s`.`item` r1;

-- SELECT id, count(*) OVER (ORDER BY qty, id RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) FROM item
SELECT r1.`id`, r1.`qty` FROM `s`.`item` r1;

-- SELECT id, last_value(qty) OVER (ORDER BY id) FROM item
SELECT r1.`id`, r1.`qty` FROM `s`.`item` r1 ORDER BY r1.`id`;

-- SELECT sum(price), sum(DISTINCT price) FROM item
SELECT SUM(r1.`price`), SUM(DISTINCT r1.`price`) FROM `s`.`item` r1;

-- SELECT count(*) FROM item WHERE name = E'k''íwi\\' AND day::date - '2024-01-01' < 7 AND extract(quarter FROM day) = 1
SELECT COUNT(*), r1.`day` FROM `s`.`item` r1 WHERE (r1.`name` = 'k\'íwi\\') GROUP BY r1.`day`;

-- SELECT (SELECT max(amount) FROM sale WHERE item_id = k) FROM generate_series(1, 9) k

-- SELECT ARRAY(SELECT id FROM sale WHERE item_id = k ORDER BY amount LIMIT 2 OFFSET 1) FROM generate_series(1, 9) k

-- SELECT ARRAY(SELECT id FROM sale WHERE item_id = k ORDER BY amount) FROM generate_series(1, 9) k
