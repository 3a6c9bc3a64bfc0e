/*-------------------------------------------------------------------------
 *
 * copy.c
 *	  What copying needs to know about SQLite.
 *
 * SQLite has no hash function, so a sync reads its tables whole. That costs
 * little, since the file is on this host.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "sources/sqlite/sqlite.h"

/* clang-format off */

/* The pragmas would fail on a virtual table whose module is absent. */
#define OF_TABLES(fields, from, rest) \
	"SELECT m.name, " fields " FROM (SELECT * FROM sqlite_master " \
	"WHERE type = 'table' AND rootpage > 0 LIMIT -1) m" from " " rest

static const char *const definitions[] = {
	OF_TABLES("'primary key', '0', c.name, 'ASC', NULL, NULL, NULL, NULL, NULL",
			  ", pragma_table_info(m.name) c", "WHERE c.pk > 0 ORDER BY c.pk"),

	OF_TABLES(
		"CASE WHEN i.\"unique\" THEN 'unique key' ELSE 'index' END, "
		"CASE i.origin WHEN 'c' THEN i.name ELSE CAST(i.seq AS TEXT) END, "
		"c.name, CASE WHEN c.\"desc\" THEN 'DESC' ELSE 'ASC' END, NULL, NULL, "
		"NULL, CASE WHEN i.partial "
		"THEN substr(x.sql, instr(upper(x.sql), ' WHERE ') + 7) END, x.sql",
		", pragma_index_list(m.name) i, pragma_index_xinfo(i.name) c "
		"LEFT JOIN sqlite_master x ON x.name = i.name AND x.type = 'index'",
		"WHERE i.origin <> 'pk' AND c.key ORDER BY c.seqno, i.seq DESC"),

	/* SQLite numbers a table's foreign keys from the last to the first. */
	OF_TABLES(
		"'foreign key', CAST(max(k.id) OVER (PARTITION BY m.name) - k.id + 1 "
		"AS TEXT), k.\"from\", k.\"to\", NULL, "
		"'main', coalesce((SELECT name FROM sqlite_master WHERE type = 'table' "
		"AND name = k.\"table\" COLLATE NOCASE), k.\"table\"), "
		"'ON UPDATE ' || k.on_update || ' ON DELETE ' || k.on_delete, NULL",
		", pragma_foreign_key_list(m.name) k", "ORDER BY k.seq"),

	OF_TABLES(
		"CASE WHEN c.hidden > 1 THEN 'generated column' ELSE 'default' END, "
		"c.name, c.name, NULL, NULL, NULL, NULL, c.dflt_value, "
		"coalesce(c.dflt_value, m.sql)",
		", pragma_table_xinfo(m.name) c",
		"WHERE c.hidden > 1 OR upper(c.dflt_value) <> 'NULL'"),

	"SELECT tbl_name, CASE WHEN type = 'table' AND rootpage = 0 "
	"THEN 'virtual table' ELSE type END, name, NULL, NULL, NULL, NULL, NULL, "
	"sql, sql FROM sqlite_master WHERE type <> 'index'",

	NULL,
};

/* SQLite's clock is in UTC. */
#define UTC "(now() AT TIME ZONE 'UTC')"
#define NOW(spelling) \
	{spelling, CLASS_TIMESTAMPTZ, "CURRENT_TIMESTAMP"}, \
	{spelling, CLASSES_WALL_TIME, UTC}, \
	{spelling, CLASS_TEXT, "to_char(" UTC ", 'YYYY-MM-DD HH24:MI:SS')"}
#define TODAY(spelling) \
	{spelling, CLASSES_WALL_TIME, UTC "::date"}, \
	{spelling, CLASS_TEXT, "to_char(" UTC ", 'YYYY-MM-DD')"}

static const DefaultRule defaults[] = {
	NOW("current_timestamp"),
	NOW("datetime('now')"),
	TODAY("current_date"),
	TODAY("date('now')"),
	{NULL},
};
/* clang-format on */

const CopyRules sqlite_copy = {
	.definitions = definitions,
	.compares_bytes = true,
	.defaults = defaults,
};
