-- Each dialect plans these, and golden/ has what it would send. One query a line.
SELECT * FROM item
SELECT qty FROM item WHERE id = 7
SELECT id FROM item WHERE id IN (1, 2, 3000000000) AND qty IS NOT NULL
SELECT id FROM item WHERE price BETWEEN -1.5 AND 20 OR NOT qty > 0
SELECT id FROM item WHERE name = 'kiwi'
SELECT id FROM item WHERE name IN ('o''k', 'kíwi 🥝', E'a\\\nb')
SELECT id FROM item WHERE name <> ''
SELECT id FROM item WHERE name >= 'k'
SELECT id FROM item WHERE name LIKE 'k%'
SELECT id FROM item WHERE name LIKE '[k]_\%!'
SELECT id FROM item WHERE lower(name) = 'kiwi'
SELECT id FROM item WHERE length(name) = 4 AND substr(name, 2, 1) || 'x' = 'ix'
SELECT id FROM item WHERE coalesce(name, 'none') = 'none'
SELECT id FROM item WHERE code = 'AB'
SELECT id FROM item WHERE flag
SELECT id FROM item WHERE flag IS NOT TRUE AND qty IS DISTINCT FROM 3
SELECT id FROM item WHERE (qty > 1) = flag
SELECT id FROM item WHERE weight > 0.5
SELECT id FROM item WHERE image = '\x00ff'
SELECT id FROM item WHERE qty * 2 - 1 > qty / 3 + qty % 5
SELECT id FROM item WHERE 100 / qty > 1
SELECT id FROM item WHERE abs(price) * 1.1 > greatest(qty, 2)
SELECT id FROM item WHERE day = '2024-02-29'
SELECT id FROM item WHERE day > '1000-01-01'
SELECT id FROM item WHERE stamp >= '2024-01-01' AND stamp < '2024-01-02 03:04:05.678901'
SELECT id FROM item WHERE extract(year FROM day) = 2024 AND extract(dow FROM day) = 0
SELECT id FROM item WHERE stamp + interval '1 hour' > '2024-01-01'
SELECT id FROM item LIMIT 5
SELECT id FROM item OFFSET 5
SELECT id FROM item ORDER BY id DESC LIMIT 5 OFFSET 10
SELECT id FROM item ORDER BY qty LIMIT 5
SELECT id FROM item ORDER BY name NULLS FIRST, id LIMIT 5
SELECT id FROM item WHERE id = 7 FOR UPDATE
SELECT count(*) FROM item
SELECT 1 FROM item
SELECT sum(qty), avg(price), min(day), max(name), count(DISTINCT qty) FROM item
SELECT bool_or(flag), count(*) FILTER (WHERE qty > 0) FROM item
SELECT name, count(*) FROM item GROUP BY name HAVING sum(qty) > 10
SELECT code, sum(price * qty) FROM item GROUP BY code
SELECT date_trunc('month', stamp), count(*) FROM item GROUP BY 1 ORDER BY 2 DESC LIMIT 3
SELECT DISTINCT qty FROM item
SELECT i.id, s.amount FROM item i JOIN sale s ON s.item_id = i.id WHERE s.id = 3
SELECT count(*) FROM item i JOIN sale s ON s.buyer = i.name
SELECT count(*) FROM item i LEFT JOIN (sale s JOIN sale t ON t.id = s.amount) ON s.item_id = i.id
SELECT count(*) FROM item i FULL JOIN sale s ON s.item_id = i.id
SELECT count(*) FROM item i WHERE EXISTS (SELECT FROM sale s WHERE s.item_id = i.id)
SELECT count(*) FROM item i WHERE NOT EXISTS (SELECT FROM sale s WHERE s.item_id = i.id)
SELECT id FROM item i WHERE qty > (SELECT max(amount) FROM sale s WHERE s.item_id = i.id)
SELECT max(total) FROM (SELECT sum(amount) AS total FROM sale GROUP BY item_id) t
SELECT id, rank() OVER (PARTITION BY qty ORDER BY id) FROM item
SELECT id, row_number() OVER (), sum(qty) OVER (ORDER BY id ROWS 2 PRECEDING) FROM item
SELECT id, count(*) OVER (ORDER BY qty RANGE 2 PRECEDING) FROM item
SELECT sum((SELECT max(amount) FROM sale s WHERE s.item_id = i.id)) FROM item i
SELECT (SELECT max(amount) FROM sale s WHERE s.item_id = i.id), count(*) FROM item i GROUP BY 1
SELECT count(*) FROM (SELECT id FROM item ORDER BY id LIMIT 5) i JOIN sale s ON s.item_id < i.id
SELECT count(*) FROM item, sale
SELECT i.id, s.id FROM item i JOIN sale s ON s.item_id = i.id LIMIT 5
SELECT sum(price * price * price * qty) FROM item
INSERT INTO sale (id, buyer) VALUES (1, 'x')
INSERT INTO sale VALUES (1) ON CONFLICT DO NOTHING RETURNING amount
UPDATE item SET qty = qty + 1, price = price * 1.05, name = 'it''s' WHERE id = 7
UPDATE item SET weight = 0.5, flag = true, day = '2024-02-29', stamp = NULL, image = '\x00ff'
UPDATE sale SET amount = 0 WHERE md5(buyer) = '' RETURNING amount
DELETE FROM sale WHERE amount > 3
DELETE FROM sale WHERE md5(buyer) = ''
SELECT id FROM item WHERE weight > 5e-324::float8
SELECT id FROM item WHERE stamp > '1582-10-10'
SELECT id FROM item WHERE substr(name, 1, 2) = 'ki' AND coalesce(stamp, day) > '2024-01-01'
SELECT id, count(*) OVER (ORDER BY name) FROM item
SELECT id, count(*) OVER (ORDER BY qty, id RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) FROM item
SELECT id, last_value(qty) OVER (ORDER BY id) FROM item
SELECT sum(price), sum(DISTINCT price) FROM item
SELECT count(*) FROM item WHERE name = E'k''íwi\\' AND day::date - '2024-01-01' < 7 AND extract(quarter FROM day) = 1
