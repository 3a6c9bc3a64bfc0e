-- setup
IF NOT ((CAST(NCHAR(1) AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 + NCHAR(0)) < (CAST(NCHAR(1) + NCHAR(1) AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 + NCHAR(0)) AND CHARINDEX(NCHAR(0), CAST(NCHAR(1) + NCHAR(0) AS nvarchar(max)) COLLATE Latin1_General_100_BIN2) > 0 AND NOT CHARINDEX(NCHAR(0), CAST(NCHAR(1) AS nvarchar(max)) COLLATE Latin1_General_100_BIN2) > 0 AND (-3) % 2 = -1) RAISERROR('SQL Server does not compute as federate_fdw expects', 16, 1); IF COLLATIONPROPERTY('Latin1_General_100_BIN2_UTF8', 'CodePage') IS NOT NULL EXEC('IF CAST(CAST(NCHAR(1) AS nvarchar(max)) COLLATE Latin1_General_100_BIN2_UTF8 + NCHAR(0) AS varchar(max)) >= CAST(CAST(NCHAR(1) + NCHAR(1) AS nvarchar(max)) COLLATE Latin1_General_100_BIN2_UTF8 + NCHAR(0) AS varchar(max)) RAISERROR(''SQL Server does not compute as federate_fdw expects'', 16, 1)'); SET ANSI_NULLS, ANSI_NULL_DFLT_ON, ANSI_PADDING, ANSI_WARNINGS, ARITHABORT, CONCAT_NULL_YIELDS_NULL, QUOTED_IDENTIFIER ON; SET NOCOUNT, NUMERIC_ROUNDABORT, XACT_ABORT OFF; SET ROWCOUNT 0; SET TEXTSIZE 2147483647;

-- isolation
IF EXISTS (SELECT 1 FROM sys.databases WHERE name = DB_NAME() AND snapshot_isolation_state = 1) SET TRANSACTION ISOLATION LEVEL SNAPSHOT ELSE SET TRANSACTION ISOLATION LEVEL READ COMMITTED;

-- savepoint
IF @@TRANCOUNT = 0 BEGIN TRANSACTION; IF @@TRANCOUNT > 1 COMMIT; SAVE TRANSACTION $1;

-- rollback to
ROLLBACK TRANSACTION $1;

-- schemas
SELECT name, IIF(name IN ('guest', 'sys', 'INFORMATION_SCHEMA', 'db_accessadmin', 'db_backupoperator', 'db_datareader', 'db_datawriter', 'db_ddladmin', 'db_denydatareader', 'db_denydatawriter', 'db_owner', 'db_securityadmin'), 1, 0), IIF(name = SCHEMA_NAME(), 1, 0) FROM sys.schemas;

-- tables
SELECT s.name, o.name, IIF(o.type = 'V', 1, 0), (SELECT SUM(p.rows) FROM sys.partitions p WHERE p.object_id = o.object_id AND p.index_id < 2), (SELECT CAST(e.value AS nvarchar(4000)) FROM sys.extended_properties e WHERE e.class = 1 AND e.name = 'MS_Description' AND e.major_id = o.object_id AND e.minor_id = 0), 1 FROM sys.objects o JOIN sys.schemas s ON s.schema_id = o.schema_id WHERE o.type IN ('U', 'V') AND s.name = $1{ AND o.name = $2} AND o.is_ms_shipped = 0;

-- columns
SELECT s.name, o.name, c.name, c.column_id, CONCAT(t.name, CASE WHEN c.max_length < 0 THEN '' WHEN t.name IN ('nchar', 'nvarchar') THEN CONCAT('(', c.max_length / 2, ')') WHEN t.name IN ('char', 'varchar', 'binary', 'varbinary') THEN CONCAT('(', c.max_length, ')') WHEN t.name IN ('decimal', 'numeric', 'money', 'smallmoney') THEN CONCAT('(', c.precision, ',', c.scale, ')') WHEN t.name IN ('time', 'datetime2', 'datetimeoffset') THEN CONCAT('(', c.scale, ')') END), IIF(c.is_nullable = 1, 1, 0), IIF(t.name IN ('char', 'varchar', 'text') AND CAST(COLLATIONPROPERTY(c.collation_name, 'CodePage') AS int) <> 65001, CONCAT(c.collation_name, '.windows', CAST(COLLATIONPROPERTY(c.collation_name, 'CodePage') AS int)), c.collation_name), (SELECT CAST(e.value AS nvarchar(4000)) FROM sys.extended_properties e WHERE e.class = 1 AND e.name = 'MS_Description' AND e.major_id = o.object_id AND e.minor_id = c.column_id), CASE WHEN c.is_identity = 1 THEN 'identity' WHEN c.is_computed = 1 OR t.name = 'timestamp' OR COLUMNPROPERTY(o.object_id, c.name, 'GeneratedAlwaysType') > 0 THEN 'generated' WHEN c.default_object_id <> 0 THEN 'default' END, NULL FROM sys.objects o JOIN sys.schemas s ON s.schema_id = o.schema_id JOIN sys.columns c ON c.object_id = o.object_id CROSS APPLY (SELECT TYPE_NAME(IIF(c.user_type_id < 256 OR c.system_type_id = 240, c.user_type_id, c.system_type_id)) AS name) t WHERE o.type IN ('U', 'V') AND s.name = $1{ AND o.name = $2};

-- indexes
SELECT s.name, o.name, i.name, IIF(i.is_primary_key = 1, 1, 0), IIF(i.is_unique = 1 AND i.has_filter = 0, 1, 0), k.key_ordinal, COL_NAME(o.object_id, k.column_id), NULL FROM sys.objects o JOIN sys.schemas s ON s.schema_id = o.schema_id JOIN sys.indexes i ON i.object_id = o.object_id JOIN sys.index_columns k ON k.object_id = o.object_id AND k.index_id = i.index_id WHERE o.type IN ('U', 'V') AND s.name = $1{ AND o.name = $2} AND k.key_ordinal > 0 AND i.is_disabled = 0 AND i.is_hypothetical = 0;

-- delete effects
SELECT IIF(f.schema_id = o.schema_id, OBJECT_NAME(f.parent_object_id), NULL) FROM sys.objects o JOIN sys.schemas s ON s.schema_id = o.schema_id JOIN sys.foreign_keys f ON f.referenced_object_id = o.object_id WHERE s.name = $1 AND o.name = $2 AND f.is_disabled = 0 AND f.delete_referential_action <> 0 AND f.parent_object_id <> o.object_id UNION ALL SELECT NULL FROM sys.objects o JOIN sys.schemas s ON s.schema_id = o.schema_id JOIN sys.triggers t ON t.parent_id = o.object_id WHERE s.name = $1 AND o.name = $2 AND t.is_disabled = 0 AND COALESCE(OBJECTPROPERTY(t.object_id, 'ExecIsDeleteTrigger'), 1) = 1 UNION ALL SELECT NULL WHERE NOT EXISTS (SELECT 1 FROM sys.objects o JOIN sys.schemas s ON s.schema_id = o.schema_id WHERE s.name = $1 AND o.name = $2 AND o.type = 'U' AND (OBJECTPROPERTY(o.object_id, 'TableHasForeignRef') = 0 OR ((HAS_PERMS_BY_NAME(NULL, 'DATABASE', 'VIEW DEFINITION') = 1 OR HAS_PERMS_BY_NAME(NULL, 'DATABASE', 'SELECT') = 1) AND NOT EXISTS (SELECT 1 FROM sys.database_permissions p JOIN sys.user_token u ON u.principal_id = p.grantee_principal_id WHERE p.state = 'D' AND p.class IN (1, 3) AND p.major_id > 0 AND p.type IN ('CL', 'SL', 'VW')))));

-- insert effects
SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM sys.objects o JOIN sys.schemas s ON s.schema_id = o.schema_id WHERE s.name = $1 AND o.name = $2 AND o.type = 'U' AND NOT EXISTS (SELECT 1 FROM sys.triggers t WHERE t.parent_id = o.object_id AND t.is_disabled = 0 AND COALESCE(OBJECTPROPERTY(t.object_id, 'ExecIsInsertTrigger'), 1) = 1));

-- SELECT * FROM item
SELECT r1.[id], r1.[qty], r1.[price], r1.[weight], r1.[name], r1.[code], r1.[flag], r1.[image], r1.[day], CAST(r1.[stamp] AS datetime2(6)) FROM [s].[item] r1;

-- SELECT qty FROM item WHERE id = 7
SELECT r1.[qty], r1.[id] FROM [s].[item] r1 WHERE (r1.[id] = 7);

-- SELECT id FROM item WHERE id IN (1, 2, 3000000000) AND qty IS NOT NULL
SELECT r1.[id], r1.[qty] FROM [s].[item] r1 WHERE (r1.[qty] IS NOT NULL) AND (r1.[id] IN (1, 2, 3000000000));

-- SELECT id FROM item WHERE price BETWEEN -1.5 AND 20 OR NOT qty > 0
SELECT r1.[id] FROM [s].[item] r1 WHERE (((r1.[price] >= -1.5) AND (r1.[price] <= 20.)) OR (r1.[qty] <= 0));

-- SELECT id FROM item WHERE name = 'kiwi'
SELECT r1.[id], r1.[name] FROM [s].[item] r1 WHERE ((r1.[name] = 'kiwi') AND (CAST(CAST(r1.[name] AS nvarchar(max)) + '.' AS varbinary(max)) = CAST(CAST('kiwi' AS nvarchar(max)) + '.' AS varbinary(max))));

-- SELECT id FROM item WHERE name IN ('o''k', 'kíwi 🥝', E'a\\\nb')
SELECT r1.[id] FROM [s].[item] r1 WHERE ((r1.[name] IN ('o''k', N'kíwi 🥝', (CAST('' AS nvarchar(max)) + 'a\' + '
b'))) AND (CAST(CAST(r1.[name] AS nvarchar(max)) + '.' AS varbinary(max)) IN (CAST(CAST('o''k' AS nvarchar(max)) + '.' AS varbinary(max)), CAST(CAST(N'kíwi 🥝' AS nvarchar(max)) + '.' AS varbinary(max)), CAST(CAST((CAST('' AS nvarchar(max)) + 'a\' + '
b') AS nvarchar(max)) + '.' AS varbinary(max)))));

-- SELECT id FROM item WHERE name <> ''
SELECT r1.[id] FROM [s].[item] r1 WHERE (CAST(CAST(r1.[name] AS nvarchar(max)) + '.' AS varbinary(max)) <> CAST(CAST('' AS nvarchar(max)) + '.' AS varbinary(max)));

-- SELECT id FROM item WHERE name >= 'k'
SELECT r1.[id] FROM [s].[item] r1 WHERE (CAST(CAST(r1.[name] AS nvarchar(max)) COLLATE Latin1_General_100_BIN2_UTF8 + NCHAR(0) AS varchar(max)) >= CAST(CAST('k' AS nvarchar(max)) COLLATE Latin1_General_100_BIN2_UTF8 + NCHAR(0) AS varchar(max)));

-- SELECT id FROM item WHERE name LIKE 'k%'
SELECT r1.[id], r1.[name] FROM [s].[item] r1 WHERE (CAST(r1.[name] AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 LIKE 'k%');

-- SELECT id FROM item WHERE name LIKE '[k]_\%!'
SELECT r1.[id], r1.[name] FROM [s].[item] r1 WHERE ((CAST(r1.[name] AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 LIKE '![k]_!%!!' ESCAPE '!') OR (CAST(r1.[name] AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 LIKE '%[' + NCHAR(55296) + '-' + NCHAR(57343) + ']%'));

-- SELECT id FROM item WHERE lower(name) = 'kiwi'
SELECT r1.[id], r1.[name] FROM [s].[item] r1 WHERE ((CAST(CAST(CAST(CAST(LOWER(CAST(r1.[name] AS nvarchar(max)) COLLATE Latin1_General_100_BIN2) AS varbinary(max)) AS nvarchar(max)) AS nvarchar(max)) + '.' AS varbinary(max)) = CAST(CAST('kiwi' AS nvarchar(max)) + '.' AS varbinary(max))) OR (CAST(r1.[name] AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 LIKE '%[' + NCHAR(128) + '-' + NCHAR(65535) + ']%'));

-- SELECT id FROM item WHERE length(name) = 4 AND substr(name, 2, 1) || 'x' = 'ix'
SELECT r1.[id], r1.[name] FROM [s].[item] r1 WHERE ((LEN(CAST(r1.[name] AS nvarchar(max)) COLLATE Latin1_General_100_CS_AS_SC + '.') - 1) = 4) AND (CAST(CAST(CAST(CAST(CAST(CAST(CAST(SUBSTRING(CAST(r1.[name] AS nvarchar(max)) COLLATE Latin1_General_100_CS_AS_SC, 2, 1) AS varbinary(max)) AS nvarchar(max)) AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 + CAST('x' AS nvarchar(max)) AS varbinary(max)) AS nvarchar(max)) AS nvarchar(max)) + '.' AS varbinary(max)) = CAST(CAST('ix' AS nvarchar(max)) + '.' AS varbinary(max)));

-- SELECT id FROM item WHERE coalesce(name, 'none') = 'none'
SELECT r1.[id], r1.[name] FROM [s].[item] r1 WHERE (CAST(CAST(COALESCE(CAST(CAST(CAST(r1.[name] AS nvarchar(max)) AS varbinary(max)) AS nvarchar(max)), CAST(CAST(CAST('none' AS nvarchar(max)) AS varbinary(max)) AS nvarchar(max))) AS nvarchar(max)) + '.' AS varbinary(max)) = CAST(CAST('none' AS nvarchar(max)) + '.' AS varbinary(max)));

-- SELECT id FROM item WHERE code = 'AB'
SELECT r1.[id], r1.[code] FROM [s].[item] r1 WHERE ((r1.[code] = 'AB') AND (CAST(CAST(CAST(CAST(RTRIM(CAST(r1.[code] AS nvarchar(max)) COLLATE Latin1_General_100_BIN2) AS varbinary(max)) AS nvarchar(max)) AS nvarchar(max)) + '.' AS varbinary(max)) = CAST(CAST('AB' AS nvarchar(max)) + '.' AS varbinary(max))));

-- SELECT id FROM item WHERE flag
SELECT r1.[id] FROM [s].[item] r1 WHERE (r1.[flag] = 1);

-- SELECT id FROM item WHERE flag IS NOT TRUE AND qty IS DISTINCT FROM 3
SELECT r1.[id] FROM [s].[item] r1 WHERE (CASE WHEN (r1.[flag] = 1) THEN 1 ELSE 0 END = 0) AND (CASE WHEN (r1.[qty] = 3) OR ((r1.[qty] IS NULL) AND (1 = 0)) THEN 0 ELSE 1 END = 1);

-- SELECT id FROM item WHERE (qty > 1) = flag
SELECT r1.[id], r1.[qty], r1.[flag] FROM [s].[item] r1 WHERE (CASE WHEN (r1.[qty] > 1) THEN 1 WHEN NOT (r1.[qty] > 1) THEN 0 END = r1.[flag]);

-- SELECT id FROM item WHERE weight > 0.5
SELECT r1.[id] FROM [s].[item] r1 WHERE (r1.[weight] > 0.5e0);

-- SELECT id FROM item WHERE image = '\x00ff'
SELECT r1.[id], r1.[image] FROM [s].[item] r1 WHERE ((r1.[image] = 0x00ff) AND ((CAST(r1.[image] AS varbinary(max)) + 0x01) = (CAST(0x00ff AS varbinary(max)) + 0x01)));

-- SELECT id FROM item WHERE qty * 2 - 1 > qty / 3 + qty % 5
SELECT r1.[id] FROM [s].[item] r1 WHERE ((CAST((CAST(r1.[qty] AS BIGINT) * 2) AS BIGINT) - 1) > (CAST((CAST(r1.[qty] AS bigint) / CAST(NULLIF(3, 0) AS bigint)) AS BIGINT) + (CAST(r1.[qty] AS bigint) % CAST(NULLIF(5, 0) AS bigint))));

-- SELECT id FROM item WHERE 100 / qty > 1
SELECT r1.[id], r1.[qty] FROM [s].[item] r1 WHERE (((CAST(100 AS bigint) / CAST(NULLIF(r1.[qty], 0) AS bigint)) > 1) OR (r1.[qty] = 0));

-- SELECT id FROM item WHERE abs(price) * 1.1 > greatest(qty, 2)
SELECT r1.[id] FROM [s].[item] r1 WHERE ((IIF(r1.[price] < 0, - r1.[price], r1.[price]) * 1.1) > CASE WHEN r1.[qty] IS NULL OR (2 > r1.[qty]) THEN 2 ELSE r1.[qty] END);

-- SELECT id FROM item WHERE day = '2024-02-29'
SELECT r1.[id], r1.[day] FROM [s].[item] r1 WHERE (r1.[day] = CAST('2024-02-29' AS date));

-- SELECT id FROM item WHERE day > '1000-01-01'
SELECT r1.[id] FROM [s].[item] r1 WHERE (r1.[day] > CAST('1000-01-01' AS date));

-- SELECT id FROM item WHERE stamp >= '2024-01-01' AND stamp < '2024-01-02 03:04:05.678901'
SELECT r1.[id], r1.[stamp] FROM [s].[item] r1 WHERE ((r1.[stamp] >= CAST('2023-12-31 23:59:59' AS datetime2(6))) AND (CAST(r1.[stamp] AS datetime2(6)) >= CAST('2024-01-01 00:00:00' AS datetime2(6)))) AND ((r1.[stamp] <= CAST('2024-01-02 03:04:06.678901' AS datetime2(6))) AND (CAST(r1.[stamp] AS datetime2(6)) < CAST('2024-01-02 03:04:05.678901' AS datetime2(6))));

-- SELECT id FROM item WHERE extract(year FROM day) = 2024 AND extract(dow FROM day) = 0
SELECT r1.[id], r1.[day] FROM [s].[item] r1 WHERE (DATEPART(year, r1.[day]) = 2024) AND (((DATEDIFF(day, CAST('0001-01-01' AS datetime2(6)), r1.[day]) + 1) % 7) = 0);

-- SELECT id FROM item WHERE stamp + interval '1 hour' > '2024-01-01'
SELECT r1.[id] FROM [s].[item] r1 WHERE (DATEADD(microsecond, 3600000000 % 60000000, DATEADD(minute, CAST(3600000000 AS bigint) / 60000000, CAST(CAST(r1.[stamp] AS datetime2(6)) AS datetime2(6)))) > CAST('2024-01-01 00:00:00' AS datetime2(6)));

-- SELECT id FROM item LIMIT 5
SELECT TOP (5) r1.[id] FROM [s].[item] r1;

-- SELECT id FROM item OFFSET 5
SELECT r1.[id] FROM [s].[item] r1;

-- SELECT id FROM item ORDER BY id DESC LIMIT 5 OFFSET 10
SELECT r1.[id] FROM [s].[item] r1 ORDER BY r1.[id] DESC OFFSET 10 ROWS FETCH NEXT 5 ROWS ONLY;

-- SELECT id FROM item ORDER BY qty LIMIT 5
SELECT TOP (5) r1.[id], r1.[qty] FROM [s].[item] r1 ORDER BY CASE WHEN r1.[qty] IS NULL THEN 1 ELSE 0 END, r1.[qty];

-- SELECT id FROM item ORDER BY name NULLS FIRST, id LIMIT 5
SELECT TOP (5) r1.[id], r1.[name] FROM [s].[item] r1 ORDER BY CAST(CAST(r1.[name] AS nvarchar(max)) COLLATE Latin1_General_100_BIN2_UTF8 + NCHAR(0) AS varchar(max)), r1.[id];

-- SELECT id FROM item WHERE id = 7 FOR UPDATE
SELECT r1.[id], r1.[qty], r1.[price], r1.[weight], r1.[name], r1.[code], r1.[flag], r1.[image], r1.[day], CAST(r1.[stamp] AS datetime2(6)), r1.[stamp] FROM [s].[item] r1 WITH (UPDLOCK, ROWLOCK) WHERE (r1.[id] = 7);

-- SELECT count(*) FROM item
SELECT COUNT_BIG(*) FROM [s].[item] r1;

-- SELECT 1 FROM item
SELECT 1 FROM [s].[item] r1;

-- SELECT sum(qty), avg(price), min(day), max(name), count(DISTINCT qty) FROM item
SELECT SUM(CAST(r1.[qty] AS DECIMAL(31, 0))), SUM(r1.[price]), COUNT_BIG(r1.[price]), MIN(r1.[day]), CAST(SUBSTRING(CAST(CAST(MAX(CAST(CAST(r1.[name] AS nvarchar(max)) COLLATE Latin1_General_100_BIN2_UTF8 + NCHAR(0) AS varchar(max))) AS nvarchar(max)) AS varbinary(max)), 1, DATALENGTH(CAST(CAST(MAX(CAST(CAST(r1.[name] AS nvarchar(max)) COLLATE Latin1_General_100_BIN2_UTF8 + NCHAR(0) AS varchar(max))) AS nvarchar(max)) AS varbinary(max))) - 2) AS nvarchar(max)), COUNT_BIG(DISTINCT r1.[qty]) FROM [s].[item] r1;

-- SELECT bool_or(flag), count(*) FILTER (WHERE qty > 0) FROM item
SELECT CASE WHEN (MAX(CASE r1.[flag] WHEN 1 THEN 1 WHEN 0 THEN 0 END) = 1) THEN 1 WHEN NOT (MAX(CASE r1.[flag] WHEN 1 THEN 1 WHEN 0 THEN 0 END) = 1) THEN 0 END, COUNT_BIG(CASE WHEN (r1.[qty] > 0) THEN 1 END) FROM [s].[item] r1;

-- SELECT name, count(*) FROM item GROUP BY name HAVING sum(qty) > 10
SELECT CAST(SUBSTRING(CAST(CAST(CAST(CAST(r1.[name] AS nvarchar(max)) + '.' AS varbinary(max)) AS nvarchar(max)) AS varbinary(max)), 1, DATALENGTH(CAST(CAST(CAST(CAST(r1.[name] AS nvarchar(max)) + '.' AS varbinary(max)) AS nvarchar(max)) AS varbinary(max))) - 2) AS nvarchar(max)), COUNT_BIG(*) FROM [s].[item] r1 GROUP BY CAST(CAST(r1.[name] AS nvarchar(max)) + '.' AS varbinary(max)) HAVING (SUM(CAST(r1.[qty] AS DECIMAL(31, 0))) > 10);

-- SELECT code, sum(price * qty) FROM item GROUP BY code
SELECT CAST(SUBSTRING(CAST(CAST(CAST(CAST(CAST(CAST(RTRIM(CAST(r1.[code] AS nvarchar(max)) COLLATE Latin1_General_100_BIN2) AS varbinary(max)) AS nvarchar(max)) AS nvarchar(max)) + '.' AS varbinary(max)) AS nvarchar(max)) AS varbinary(max)), 1, DATALENGTH(CAST(CAST(CAST(CAST(CAST(CAST(RTRIM(CAST(r1.[code] AS nvarchar(max)) COLLATE Latin1_General_100_BIN2) AS varbinary(max)) AS nvarchar(max)) AS nvarchar(max)) + '.' AS varbinary(max)) AS nvarchar(max)) AS varbinary(max))) - 2) AS nvarchar(max)), SUM((r1.[price] * CAST(r1.[qty] AS DECIMAL(19, 0)))) FROM [s].[item] r1 GROUP BY CAST(CAST(CAST(CAST(RTRIM(CAST(r1.[code] AS nvarchar(max)) COLLATE Latin1_General_100_BIN2) AS varbinary(max)) AS nvarchar(max)) AS nvarchar(max)) + '.' AS varbinary(max));

-- SELECT date_trunc('month', stamp), count(*) FROM item GROUP BY 1 ORDER BY 2 DESC LIMIT 3
SELECT TOP (3) DATEADD(month, DATEDIFF(month, CAST('0001-01-01' AS datetime2(6)), CAST(r1.[stamp] AS datetime2(6))), CAST('0001-01-01' AS datetime2(6))), COUNT_BIG(*) FROM [s].[item] r1 GROUP BY DATEADD(month, DATEDIFF(month, CAST('0001-01-01' AS datetime2(6)), CAST(r1.[stamp] AS datetime2(6))), CAST('0001-01-01' AS datetime2(6))) ORDER BY COUNT_BIG(*) DESC;

-- SELECT DISTINCT qty FROM item
SELECT r1.[qty] FROM [s].[item] r1 GROUP BY r1.[qty];

-- SELECT i.id, s.amount FROM item i JOIN sale s ON s.item_id = i.id WHERE s.id = 3
SELECT r1.[id], r2.[amount] FROM [s].[item] r1 JOIN [s].[sale] r2 ON (r1.[id] = r2.[item_id]) WHERE (r2.[id] = 3);

-- SELECT count(*) FROM item i JOIN sale s ON s.buyer = i.name
SELECT COUNT_BIG(*) FROM [s].[item] r1 JOIN [s].[sale] r2 ON ((r1.[name] = r2.[buyer]) AND (CAST(CAST(r1.[name] AS nvarchar(max)) + '.' AS varbinary(max)) = CAST(CAST(r2.[buyer] AS nvarchar(max)) + '.' AS varbinary(max))));

-- SELECT count(*) FROM item i LEFT JOIN (sale s JOIN sale t ON t.id = s.amount) ON s.item_id = i.id
SELECT COUNT_BIG(*) FROM [s].[item] r1 LEFT JOIN ([s].[sale] r2 JOIN [s].[sale] r3 ON (r2.[amount] = r3.[id])) ON (r2.[item_id] = r1.[id]);

-- SELECT count(*) FROM item i FULL JOIN sale s ON s.item_id = i.id
SELECT COUNT_BIG(*) FROM [s].[item] r1 FULL JOIN [s].[sale] r2 ON (r2.[item_id] = r1.[id]);

-- SELECT count(*) FROM item i WHERE EXISTS (SELECT FROM sale s WHERE s.item_id = i.id)
SELECT COUNT_BIG(*) FROM [s].[item] r1 WHERE EXISTS (SELECT 1 FROM [s].[sale] r2 WHERE (r1.[id] = r2.[item_id]));

-- SELECT count(*) FROM item i WHERE NOT EXISTS (SELECT FROM sale s WHERE s.item_id = i.id)
SELECT COUNT_BIG(*) FROM [s].[item] r1 WHERE NOT EXISTS (SELECT 1 FROM [s].[sale] r2 WHERE (r2.[item_id] = r1.[id]));

-- SELECT id FROM item i WHERE qty > (SELECT max(amount) FROM sale s WHERE s.item_id = i.id)
SELECT r1.[id] FROM [s].[item] r1 WHERE (r1.[qty] > (SELECT MAX(r2.[amount]) AS c1 FROM [s].[sale] r2 WHERE (r2.[item_id] = r1.[id])));

-- SELECT max(total) FROM (SELECT sum(amount) AS total FROM sale GROUP BY item_id) t
SELECT MAX(s1.c1) FROM (SELECT SUM(CAST(r2.[amount] AS DECIMAL(31, 0))) AS c1 FROM [s].[sale] r2 GROUP BY r2.[item_id]) s1;

-- SELECT id, rank() OVER (PARTITION BY qty ORDER BY id) FROM item
SELECT r1.[id], rank() OVER (PARTITION BY r1.[qty] ORDER BY r1.[id]), r1.[qty] FROM [s].[item] r1;

-- SELECT id, row_number() OVER (), sum(qty) OVER (ORDER BY id ROWS 2 PRECEDING) FROM item
SELECT r1.[id], r1.[qty] FROM [s].[item] r1 ORDER BY r1.[id];

-- SELECT id, count(*) OVER (ORDER BY qty RANGE 2 PRECEDING) FROM item
SELECT r1.[id], r1.[qty] FROM [s].[item] r1;

-- SELECT sum((SELECT max(amount) FROM sale s WHERE s.item_id = i.id)) FROM item i
SELECT MAX(r1.[amount]) FROM [s].[sale] r1 WHERE (r1.[item_id] = $1);
SELECT r1.[id] FROM [s].[item] r1;

-- SELECT (SELECT max(amount) FROM sale s WHERE s.item_id = i.id), count(*) FROM item i GROUP BY 1
SELECT MAX(r1.[amount]) FROM [s].[sale] r1 WHERE (r1.[item_id] = $1);
SELECT r1.[id] FROM [s].[item] r1;

-- SELECT count(*) FROM (SELECT id FROM item ORDER BY id LIMIT 5) i JOIN sale s ON s.item_id < i.id
SELECT COUNT_BIG(*) FROM (SELECT TOP (5) r2.[id] AS c1 FROM [s].[item] r2 ORDER BY r2.[id]) s1 JOIN [s].[sale] r3 ON (r3.[item_id] < s1.c1);

-- SELECT count(*) FROM item, sale
SELECT COUNT_BIG(*) FROM [s].[item] r1 JOIN [s].[sale] r2 ON (1 = 1);

-- SELECT i.id, s.id FROM item i JOIN sale s ON s.item_id = i.id LIMIT 5
SELECT TOP (5) r1.[id] AS c1, r2.[id] AS c2 FROM [s].[item] r1 JOIN [s].[sale] r2 ON (r1.[id] = r2.[item_id]);

-- SELECT sum(price * price * price * qty) FROM item
SELECT SUM((((r1.[price] * r1.[price]) * r1.[price]) * CAST(r1.[qty] AS DECIMAL(19, 0)))) FROM [s].[item] r1;

-- INSERT INTO sale (id, buyer) VALUES (1, 'x')
INSERT INTO [s].[sale] ([id], [buyer]) VALUES ($1, $2);

-- INSERT INTO sale VALUES (1) ON CONFLICT DO NOTHING RETURNING amount
INSERT INTO [s].[sale] ([id]) OUTPUT INSERTED.[amount] VALUES ($1);

-- UPDATE item SET qty = qty + 1, price = price * 1.05, name = 'it''s' WHERE id = 7
SELECT r1.[id], r1.[qty], r1.[price] FROM [s].[item] r1 WITH (UPDLOCK, ROWLOCK) WHERE (r1.[id] = 7);
UPDATE [s].[item] SET [qty] = $1, [price] = $2, [name] = $3 WHERE [item].[id] = $4;

-- UPDATE item SET weight = 0.5, flag = true, day = '2024-02-29', stamp = NULL, image = '\x00ff'
UPDATE [s].[item] SET [weight] = 0.5e0, [flag] = 1, [image] = 0x00ff, [day] = CAST('2024-02-29' AS date), [stamp] = NULL;

-- UPDATE sale SET amount = 0 WHERE md5(buyer) = '' RETURNING amount
SELECT r1.[id], r1.[item_id], r1.[amount], r1.[buyer] FROM [s].[sale] r1 WITH (UPDLOCK, ROWLOCK);
UPDATE [s].[sale] SET [amount] = $1 WHERE [sale].[id] = $2;

-- DELETE FROM sale WHERE amount > 3
DELETE FROM [s].[sale] WHERE ([sale].[amount] > 3);

-- DELETE FROM sale WHERE md5(buyer) = ''
DELETE FROM [s].[sale] WHERE [sale].[id] = $1;
SELECT r1.[id], r1.[buyer] FROM [s].[sale] r1 WITH (UPDLOCK, ROWLOCK);

-- SELECT id FROM item WHERE weight > 5e-324::float8
SELECT r1.[id], r1.[weight] FROM [s].[item] r1;

-- SELECT id FROM item WHERE stamp > '1582-10-10'
SELECT r1.[id] FROM [s].[item] r1 WHERE ((r1.[stamp] >= CAST('1582-10-09 23:59:59' AS datetime2(6))) AND (CAST(r1.[stamp] AS datetime2(6)) > CAST('1582-10-10 00:00:00' AS datetime2(6))));

-- SELECT id FROM item WHERE substr(name, 1, 2) = 'ki' AND coalesce(stamp, day) > '2024-01-01'
SELECT r1.[id], r1.[stamp], r1.[day], r1.[name] FROM [s].[item] r1 WHERE (COALESCE(CAST(r1.[stamp] AS datetime2(6)), CAST(r1.[day] AS datetime2(6))) > CAST('2024-01-01 00:00:00' AS datetime2(6))) AND (CAST(CAST(CAST(CAST(SUBSTRING(CAST(r1.[name] AS nvarchar(max)) COLLATE Latin1_General_100_CS_AS_SC, 1, 2) AS varbinary(max)) AS nvarchar(max)) AS nvarchar(max)) + '.' AS varbinary(max)) = CAST(CAST('ki' AS nvarchar(max)) + '.' AS varbinary(max)));

-- SELECT id, count(*) OVER (ORDER BY name) FROM item
SELECT r1.[id], r1.[name] FROM [s].[item] r1;

-- SELECT id, count(*) OVER (ORDER BY qty, id RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) FROM item
SELECT r1.[id], COUNT_BIG(*) OVER (ORDER BY CASE WHEN r1.[qty] IS NULL THEN 1 ELSE 0 END, r1.[qty], r1.[id] RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING), r1.[qty] FROM [s].[item] r1;

-- SELECT id, last_value(qty) OVER (ORDER BY id) FROM item
SELECT r1.[id], last_value(r1.[qty]) OVER (ORDER BY r1.[id]) FROM [s].[item] r1;

-- SELECT sum(price), sum(DISTINCT price) FROM item
SELECT SUM(r1.[price]), SUM(DISTINCT r1.[price]) FROM [s].[item] r1;

-- SELECT count(*) FROM item WHERE name = E'k''íwi\\' AND day::date - '2024-01-01' < 7 AND extract(quarter FROM day) = 1
SELECT COUNT_BIG(*) FROM [s].[item] r1 WHERE ((r1.[name] = N'k''íwi\') AND (CAST(CAST(r1.[name] AS nvarchar(max)) + '.' AS varbinary(max)) = CAST(CAST(N'k''íwi\' AS nvarchar(max)) + '.' AS varbinary(max)))) AND (DATEDIFF(day, CAST('2024-01-01' AS date), r1.[day]) < 7) AND (DATEPART(quarter, r1.[day]) = 1);

-- SELECT (SELECT max(amount) FROM sale WHERE item_id = k) FROM generate_series(1, 9) k
SELECT * FROM (SELECT TOP ($3) MAX(r1.[amount]) AS c1, $1 AS c2 FROM [s].[sale] r1 WHERE (r1.[item_id] = $2)) b;

-- SELECT ARRAY(SELECT id FROM sale WHERE item_id = k ORDER BY amount LIMIT 2 OFFSET 1) FROM generate_series(1, 9) k
SELECT * FROM (SELECT r1.[id] AS c1, r1.[amount] AS c2, $1 AS c3, ROW_NUMBER() OVER (ORDER BY CASE WHEN r1.[amount] IS NULL THEN 1 ELSE 0 END, r1.[amount]) AS c4 FROM [s].[sale] r1 WHERE (r1.[item_id] = $2) ORDER BY CASE WHEN r1.[amount] IS NULL THEN 1 ELSE 0 END, r1.[amount] OFFSET 1 ROWS FETCH NEXT 2 ROWS ONLY) b;

-- SELECT ARRAY(SELECT id FROM sale WHERE item_id = k ORDER BY amount) FROM generate_series(1, 9) k
SELECT * FROM (SELECT TOP ($3) r1.[id] AS c1, r1.[amount] AS c2, $1 AS c3, ROW_NUMBER() OVER (ORDER BY CASE WHEN r1.[amount] IS NULL THEN 1 ELSE 0 END, r1.[amount]) AS c4 FROM [s].[sale] r1 WHERE (r1.[item_id] = $2) ORDER BY CASE WHEN r1.[amount] IS NULL THEN 1 ELSE 0 END, r1.[amount]) b;
