/*-------------------------------------------------------------------------
 *
 * catalog.c
 *	  What we ask PostgreSQL's catalogs about a table, and how we write to
 *	  one.
 *
 * None of these queries may wait for a lock on a table that it was not asked
 * about.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "sources/postgresql/postgresql.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"

/*
 * This is a column that older releases lack, with a value for those.  Where the
 * inner query has no such name, it refers to the outer one's.
 */
#define COLUMN_OR(alias, name, otherwise) \
	"(SELECT (SELECT " name " FROM (SELECT " alias ".*) present) " \
	"FROM (SELECT " otherwise " AS " name ") absent)"

#define GENERATED	  COLUMN_OR("a", "attgenerated", "''::text")
#define IDENTITY	  COLUMN_OR("a", "attidentity", "''::text")
#define DETERMINISTIC COLUMN_OR("o", "collisdeterministic", "true")
#define KEY_COLUMNS	  COLUMN_OR("i", "indnkeyatts", "i.indnatts")

#define RELATIONS \
	"FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace "
#define OF_TABLES \
	"WHERE n.nspname = $1{ AND c.relname = $2} " \
	"AND c.relkind IN ('r', 'p', 'v', 'm', 'f')"

/*
 * This is the number of pages of table l. pg_relation_size locks the table, so
 * where it would have to wait we take the size at the last VACUUM or ANALYZE.
 */
#define PAGES \
	"CASE WHEN l.oid IN (SELECT relation FROM pg_locks " \
	"WHERE mode = 'AccessExclusiveLock' AND locktype = 'relation') " \
	"THEN l.relpages " \
	"ELSE pg_relation_size(l.oid) / current_setting('block_size')::int END"

/*
 * This lists table c and its partitions. pg_partition_tree would lock each of
 * them.
 */
#define PARTITION_TREE \
	"WITH RECURSIVE tree (oid) AS (SELECT c.oid UNION ALL " \
	"SELECT inhrelid FROM tree JOIN pg_inherits ON inhparent = tree.oid) " \
	"SELECT oid FROM tree"

/*
 * We take the row count of the last ANALYZE, scaled to the table's present
 * size, or else the statistics collector's, or a guess from the size. A
 * partitioned table has the sum of its leaves.
 */
#define ROW_ESTIMATE \
	"(SELECT sum(CASE WHEN l.relpages > 0 AND l.reltuples > 0 " \
	"THEN l.reltuples / l.relpages * p.pages " \
	"ELSE coalesce(nullif(pg_stat_get_live_tuples(l.oid), 0), " \
	"p.pages * 80) END)::bigint " \
	"FROM pg_class l, LATERAL (SELECT " PAGES " AS pages) p " \
	"WHERE l.relkind IN ('r', 'm') AND l.oid = ANY (CASE c.relkind WHEN 'p' " \
	"THEN ARRAY(" PARTITION_TREE ") ELSE ARRAY[c.oid] END))"

/*
 * A domain is described as its base type.  Any other type that is not built in
 * is marked, since the same name here may be another type or none.
 */
#define BASE_TYPE \
	"LEFT JOIN LATERAL (WITH RECURSIVE base (oid, typmod, depth) AS " \
	"(SELECT a.atttypid, a.atttypmod, 0 UNION ALL " \
	"SELECT t.typbasetype, t.typtypmod, depth + 1 FROM base " \
	"JOIN pg_type t ON t.oid = base.oid AND t.typtype = 'd') " \
	"SELECT * FROM base WHERE a.atttypid >= 10000 " \
	"ORDER BY depth DESC LIMIT 1) b ON true "
#define FORMATTED_TYPE \
	"format_type(coalesce(b.oid, a.atttypid), coalesce(b.typmod, a.atttypmod))"

/* A domain over an enum cannot be compared with a label, so it lists none. */
#define TYPE_NAME \
	"CASE WHEN coalesce(b.oid, 0) < 10000 THEN " FORMATTED_TYPE " ELSE " \
	"(SELECT CASE WHEN typtype = 'b' AND typcategory <> 'A' " \
	"THEN '" EXTENSION_TYPE_MARK "' || typnamespace::regnamespace || '.' || " \
	"quote_ident(typname) ELSE coalesce((SELECT '" ENUM_TYPE_MARK "' || " \
	"string_agg(quote_literal(enumlabel) || ',', ' ' ORDER BY enumsortorder) " \
	"FROM pg_enum WHERE enumtypid = a.atttypid HAVING count(*) <= 1000), " \
	"'" USER_TYPE_MARK "' || " FORMATTED_TYPE ") END " \
	"FROM pg_type t WHERE t.oid = b.oid) END"

/*
 * Text is known to be UTF-8 under the default collation or "C" unless this says
 * what it has instead: an encoding, a nondeterministic collation, or an
 * encoding and a collation with a slash between them.
 */
#define COLLATION \
	"CASE WHEN a.attcollation NOT IN (0, 100, 950) THEN (SELECT " \
	"CASE WHEN " DETERMINISTIC " OR getdatabaseencoding() <> 'UTF8' " \
	"THEN getdatabaseencoding() || '/' ELSE '' END || collname " \
	"FROM pg_collation o WHERE oid = a.attcollation) " \
	"WHEN a.attcollation <> 0 OR coalesce(b.oid, a.atttypid) IN " \
	"('json'::regtype, 'jsonb'::regtype, 'json[]'::regtype, " \
	"'jsonb[]'::regtype) " \
	"THEN nullif(getdatabaseencoding()::text, 'UTF8') END"

/*
 * The built-in provider is left out, since its version does not follow that of
 * its Unicode.  So is a collation with rules of its own.  This also runs as a
 * subquery, where a bare "d" could mean a column of the outer query.
 */
#define ICU_LOCALE \
	"coalesce(to_jsonb(d.*) ->> 'datlocale', to_jsonb(d.*) ->> 'daticulocale')"
#define DEFAULT_LOCALE \
	"SELECT replace(CASE datlocprovider WHEN 'c' THEN 'libc ' || datcollate " \
	"WHEN 'i' THEN 'icu ' || " ICU_LOCALE " END || ' ' || datctype || ' ' || " \
	"pg_database_collation_actual_version(oid), '.UTF-8', '.utf8') " \
	"FROM pg_database d WHERE datname = current_database() " \
	"AND getdatabaseencoding() = 'UTF8' " \
	"AND to_jsonb(d.*) ->> 'daticurules' IS NULL"

/* A parent is read with its children, so the statistics of them all come first. */
#define DISTRIBUTIONS \
	"SELECT DISTINCT ON (tablename, attname) tablename::text, attname::text, " \
	"null_frac, most_common_vals::text, most_common_freqs::text, " \
	"histogram_bounds::text, NULL::text FROM pg_stats " \
	"WHERE schemaname = $1 AND tablename IN ($2) " \
	"ORDER BY tablename, attname, inherited DESC"

/* Returns the elements of an array's text, which may be NULL, as strings. */
static List *
array_elements(char *array)
{
	List *elements = NIL;
	Datum *values;
	int count = 0;

	if (array != NULL)
		deconstruct_array(DatumGetArrayTypeP(OidInputFunctionCall(
							  F_ARRAY_IN, array, TEXTOID, -1)),
						  TEXTOID, -1, false, TYPALIGN_INT, &values, NULL,
						  &count);
	for (int i = 0; i < count; i++)
		elements = lappend(elements, TextDatumGetCString(values[i]));
	return elements;
}

/* Reads the most common values, their frequencies and the histogram. */
static void
read_distribution(char **details, double rows, Distribution *distribution)
{
	List *values = array_elements(details[0]);
	List *shares = array_elements(details[1]);
	ListCell *value;
	ListCell *share;

	forboth(value, values, share, shares)
		add_common_value(distribution, lfirst(value),
						 strtod(lfirst(share), NULL));
	distribution->bounds = array_elements(details[2]);
}

const CatalogQueries postgresql_catalog = {
	.schemas = "SELECT nspname::text, "
			   "(nspname ~ '^pg_' OR nspname = 'information_schema')::int, "
			   "(nspname = CASE current_setting(" PATH_IS_CHOSEN ", true) "
			   "WHEN 'on' THEN current_schema() ELSE 'public' END)::int "
			   "FROM pg_namespace",
	.tables = "SELECT n.nspname::text, c.relname::text, "
			  "(c.relkind IN ('v', 'm'))::int, " ROW_ESTIMATE ", "
			  "obj_description(c.oid, 'pg_class'), 1 " RELATIONS OF_TABLES,
	.columns = "SELECT n.nspname::text, c.relname::text, a.attname::text, "
			   "a.attnum::int, " TYPE_NAME
			   ", (NOT a.attnotnull)::int, " COLLATION ", d.description, "
			   "CASE WHEN " GENERATED " <> '' THEN 'generated' "
			   "WHEN " IDENTITY " <> '' THEN 'identity' "
			   "WHEN a.atthasdef THEN 'default' END, "
			   "(SELECT max(s.n_distinct)::float8 FROM pg_stats s "
			   "WHERE s.schemaname = n.nspname AND s.tablename = c.relname "
			   "AND s.attname = a.attname AND c.reltuples > 0), "
			   "CASE WHEN b.oid IS NOT NULL "
			   "THEN format_type(a.atttypid, a.atttypmod) END " RELATIONS
			   "JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 "
			   "AND NOT a.attisdropped " BASE_TYPE
			   "LEFT JOIN pg_description d ON d.objoid = c.oid "
			   "AND d.classoid = 'pg_class'::regclass "
			   "AND d.objsubid = a.attnum " OF_TABLES,
	.has_type_names = true,
	.distributions = DISTRIBUTIONS,
	.read_distribution = read_distribution,
	.locale = DEFAULT_LOCALE,
	.locale_since = PRODUCT_VERSION(15, 0, 0),

	/* A parent's unique index says nothing about its children's rows. */
	.indexes =
		"SELECT n.nspname::text, c.relname::text, i.indexrelid::text, "
		"(i.indisprimary AND u.holds)::int, (i.indisunique AND u.holds)::int, "
		"k.position::int, a.attname::text, NULL::float8 " RELATIONS
		"JOIN pg_index i ON i.indrelid = c.oid AND i.indisvalid "
		"AND i.indpred IS NULL "
		"CROSS JOIN LATERAL (SELECT c.relkind = 'p' OR NOT c.relhassubclass "
		"AS holds) u "
		"JOIN LATERAL unnest(i.indkey) WITH ORDINALITY k (attnum, position) "
		"ON k.position <= " KEY_COLUMNS " "
		"LEFT JOIN pg_attribute a ON a.attrelid = c.oid "
		"AND a.attnum = k.attnum " OF_TABLES,
	.ctid_obstacle =
		"WITH RECURSIVE tree (oid) AS (SELECT c.oid " RELATIONS OF_TABLES
		" UNION SELECT inhrelid FROM pg_inherits JOIN tree ON inhparent = oid) "
		"SELECT CASE WHEN bool_or(relkind IN ('v', 'f')) THEN 'missing' "
		"WHEN count(*) > 1 THEN 'repeated' END "
		"FROM tree JOIN pg_class c ON c.oid = tree.oid WHERE relkind <> 'p'",
	.delete_effects =
		"SELECT 1 " RELATIONS OF_TABLES
		" AND (EXISTS (SELECT FROM pg_constraint "
		"WHERE confrelid = c.oid AND conrelid <> c.oid "
		"AND confdeltype IN ('c', 'n', 'd')) OR EXISTS (SELECT FROM pg_trigger "
		"WHERE tgrelid = c.oid AND NOT tgisinternal AND tgtype & 8 <> 0))",
};

/* COPY refuses views and row security, and ignores rules and ALWAYS. */
#define LOAD_OBSTACLES \
	"SELECT (c.relkind NOT IN ('r', 'p') OR c.relrowsecurity OR " \
	"c.relhasrules)::int, EXISTS (SELECT FROM pg_attribute a " \
	"WHERE attrelid = c.oid AND " IDENTITY " = 'a')::int " \
	"FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace " \
	"WHERE n.nspname = $1 AND c.relname = $2"

/*
 * This follows partitions, and the tables below a view.  A BEFORE or INSTEAD OF
 * trigger keeps every row if it is in PL/pgSQL and returns nothing but NEW.
 */
#define ROW_FILTERS \
	"WITH RECURSIVE r (oid) AS (SELECT c.oid FROM pg_class c " \
	"JOIN pg_namespace n ON n.oid = c.relnamespace " \
	"WHERE n.nspname = $1 AND c.relname = $2 " \
	"UNION SELECT below FROM r, LATERAL (SELECT inhrelid FROM pg_inherits " \
	"WHERE inhparent = r.oid UNION ALL SELECT d.refobjid FROM pg_rewrite w " \
	"JOIN pg_depend d ON d.classid = w.tableoid AND d.objid = w.oid " \
	"WHERE w.ev_class = r.oid) s (below)) " \
	"SELECT 1 FROM r JOIN pg_rewrite w ON w.ev_class = r.oid " \
	"WHERE w.ev_type = '3' AND w.is_instead " \
	"UNION ALL SELECT 1 FROM r JOIN pg_trigger t ON t.tgrelid = r.oid " \
	"JOIN pg_proc p ON p.oid = t.tgfoid " \
	"WHERE t.tgtype & 5 = 5 AND t.tgtype & 66 <> 0 AND t.tgenabled <> 'D' " \
	"AND (p.prosrc !~* 'return[[:space:]]+new[[:space:]]*;' OR " \
	"p.prosrc ~* '[[:<:]]return[[:>:]](?![[:space:]]+new[[:space:]]*;)')"

#define COLUMN_DEFAULTS \
	"SELECT a.attname, pg_get_expr(d.adbin, d.adrelid) FROM pg_attrdef d " \
	"JOIN pg_attribute a ON a.attrelid = d.adrelid AND a.attnum = d.adnum " \
	"JOIN pg_class c ON c.oid = d.adrelid " \
	"JOIN pg_namespace n ON n.oid = c.relnamespace " \
	"WHERE n.nspname = $1 AND c.relname = $2"

/* Built-in types are created as themselves. */
static const ColumnType column_types[] = {{InvalidOid, "text"}};

const WriteRules postgresql_writes = {
	.features = WRITE_CHANGES | WRITE_RETURNS_IN_ORDER | WRITE_MANY_ROWS |
				WRITE_STRINGS_CONVERT | WRITE_LIMITED_LOCKS | WRITE_JOINS |
				WRITE_JOINED_LOCKS,
	.default_row = "DEFAULT VALUES",
	.load_obstacles = LOAD_OBSTACLES,
	.row_filters = ROW_FILTERS,
	.column_defaults = COLUMN_DEFAULTS,
	.skip_conflicts = "ON CONFLICT DO NOTHING",
	.insert_returning = "$1 $2 RETURNING $3",
	.change_returning = "$1 RETURNING $2",
	.eager_locks = {"FOR UPDATE $1", "FOR SHARE $1"},
	.truncate = "TRUNCATE $1",
	.truncate_has_options = true,
	.column_types = column_types,
};
