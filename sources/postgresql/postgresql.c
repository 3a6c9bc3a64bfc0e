/*-------------------------------------------------------------------------
 *
 * postgresql.c
 *	  PostgreSQL as a source.
 *
 * Built-in types and immutable functions mean the same on both sides, so they
 * travel as themselves and few rules are needed.  Collations do not: the remote
 * one may have another locale, or the same name and another C library.  Text is
 * therefore compared under "C", or under a default collation that is known to
 * be ours, or not at all.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_type.h"
#include "common/string.h"
#include "compat.h"
#include "parser/parse_type.h"
#include "port/pg_bitutils.h"
#include "sources/postgresql/postgresql.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

static const Syntax postgresql_syntax = {
	.features = FEATURE_BOOLEAN_VALUES | FEATURE_NULLS_CLAUSE | FEATURE_JOIN |
				FEATURE_FULL_JOIN | FEATURE_SUBQUERY | FEATURE_CORRELATION |
				FEATURE_WINDOW | FEATURE_GROUP_BY | FEATURE_NESTED_JOIN |
				FEATURE_ROW_IN | FEATURE_BUILTINS | FEATURE_STRICT_TYPES |
				FEATURE_VALID_VALUES | FEATURE_OVERFLOW_ERRORS |
				FEATURE_SHARED_WITH,
	.lexical = LEX_NESTED_COMMENTS | LEX_DOLLAR_QUOTES,
	.quote_open = '"',
	.quote_close = '"',
	.strings = STRING_STANDARD,
	.null_order = NULLS_SORT_HIGH,
	.limit = "LIMIT $1",
	.offset = "OFFSET $2",
	.limit_offset = "LIMIT $1 OFFSET $2",
	.for_update = "FOR UPDATE",
	.for_share = "FOR SHARE",
	.random = "random()",
};

static const Limits postgresql_limits = {.fraction_digits = 6};

static bool
has_mark(const RemoteType *remote, const char *mark)
{
	return strncmp(remote->spelling, mark, strlen(mark)) == 0;
}

/*
 * Returns true if a built-in type has the same binary form on both sides. The
 * value of a reg* type is an OID of the source's, so only its name can travel.
 */
static bool
travels_as_binary(Oid type)
{
	Oid element = get_element_type(type);
	HeapTuple tuple = SearchSysCache1(
		TYPEOID, ObjectIdGetDatum(OidIsValid(element) ? element : type));
	Form_pg_type form = (Form_pg_type) GETSTRUCT(tuple);
	bool result = OidIsValid(form->typreceive) &&
				  form->typtype != TYPTYPE_PSEUDO &&
				  form->typcategory != TYPCATEGORY_INTERNAL &&
				  strncmp(NameStr(form->typname), "reg", 3) != 0;

	ReleaseSysCache(tuple);
	return result || type == CHAROID;
}

/*
 * Returns the rule for a built-in type. One serves each class, since the type
 * itself comes from the spelling.
 */
static const TypeRule *
builtin_rule(Oid type)
{
	static TypeRule rules[32];
	ValueClass class = class_of_type(type);
	TypeRule *rule = &rules[pg_rightmost_one_pos32(class)];

	rule->class = class;
	return rule;
}

#define AS_TEXT(more_flags) \
	{ \
		"*", TEXTOID, CLASS_TEXT, .flags = TYPE_UNINDEXED | (more_flags), \
								  .read = "$1::text", .value = "$1::text" \
	}

/*
 * Implements Dialect.map_type. A built-in type is itself, and any other is
 * text.
 */
static bool
map_type(const RemoteType *remote, MappedType *mapped)
{
	static const TypeRule as_text = AS_TEXT(0);
	static const TypeRule as_string = AS_TEXT(TYPE_TAKES_UNTYPED);
	static const TypeRule as_array = {"*", TEXTARRAYOID, CLASS_OPAQUE,
									  .read = "$1::text"};
	bool is_enum = has_mark(remote, ENUM_TYPE_MARK);
	bool is_of_extension = has_mark(remote, EXTENSION_TYPE_MARK);
	Type type = NULL;
	int32 typmod = -1;

	/* psqlODBC has no name for the type of some result columns. */
	if (remote->spelling[0] != '\0' && !is_enum && !is_of_extension &&
		!has_mark(remote, USER_TYPE_MARK))
		type = LookupTypeName(
			NULL, typeStringToTypeName(remote->spelling, NULL), &typmod, true);

	if (is_enum ||
		(is_of_extension && pg_str_endswith(remote->spelling, ".citext")))
		mapped->rule = &as_string;
	else
		mapped->rule =
			pg_str_endswith(remote->spelling, "[]") ? &as_array : &as_text;
	mapped->type = mapped->rule->type;
	if (type == NULL)
		return true;

	if (typeTypeId(type) < FirstGenbkiObjectId &&
		travels_as_binary(typeTypeId(type)))
	{
		mapped->rule = builtin_rule(typeTypeId(type));
		mapped->type = typeTypeId(type);
		mapped->typmod = typmod;
	}
	ReleaseSysCache(type);
	return true;
}

/* In SQL_ASCII each byte is a character, so this matches UTF-8. */
#define VALID_UTF8 \
	"(?:[\\x01-\\x7f]|[\\xc2-\\xdf][\\x80-\\xbf]|" \
	"(?:\\xe0[\\xa0-\\xbf]|[\\xe1-\\xec\\xee\\xef][\\x80-\\xbf]|" \
	"\\xed[\\x80-\\x9f])[\\x80-\\xbf]|(?:\\xf0[\\x90-\\xbf]|" \
	"[\\xf1-\\xf3][\\x80-\\xbf]|\\xf4[\\x80-\\x8f])[\\x80-\\xbf][\\x80-\\xbf])"

/*
 * Implements Dialect.map_column.  A database in SQL_ASCII stores any bytes, and
 * raises an error when it is to send some that are not UTF-8.
 */
static void
map_column(const ColumnStorage *column, MappedType *mapped)
{
	TypeRule *rule;

	if (mapped->rule->class != CLASS_TEXT || column->collation == NULL ||
		strncmp(column->collation, "SQL_ASCII", strlen("SQL_ASCII")) != 0)
		return;

	rule = copy_type_rule(mapped);
	rule->invalid = "$1::text !~ '\\A" VALID_UTF8 "*\\Z'";
	rule->mended =
		"(SELECT string_agg(coalesce(piece[1], E'\\xef\\xbf\\xbd'), '') "
		"FROM regexp_matches($1::text, '(" VALID_UTF8 "+)|.', 'g') piece)";
}

static const Rule postgresql_rules[] = {
	{OP_EQUALITY_KEY, CLASS_TEXT, "($1 COLLATE \"C\")"},
	{OP_SORT_KEY, CLASS_TEXT, "($1 COLLATE \"C\")"},
	{OP_FROM_KEY, CLASS_TEXT | CLASS_OPAQUE, "($1 COLLATE \"C\")"},
	{OP_LITERAL_KEY, CLASS_TEXT, "$1"},
	{OP_LOOSE_EQUAL, CLASS_TEXT, "($1 = $2)"},
	{OP_LIKE, CLASS_TEXT, "($1 LIKE $2 ESCAPE '!')"},
	{OP_LOWER, CLASS_TEXT, "lower($1 COLLATE \"C\")",
	 "$1 COLLATE \"C\" ~ '[^\\x01-\\x7f]'"},
	{OP_UPPER, CLASS_TEXT, "upper($1 COLLATE \"C\")",
	 "$1 COLLATE \"C\" ~ '[^\\x01-\\x7f]'"},
	{OP_WALL_TIME, CLASS_TIMESTAMP, "($1 + $2 * interval '1 second')"},
	{OP_WALL_TIME, CLASS_TIMESTAMPTZ, "timezone($2 * interval '1 second', $1)"},
	{OP_COUNT, CLASSES_ALL, "count($2$1)"},
	{OP_MIN, CLASSES_ALL, "min($1)"},
	{OP_MAX, CLASSES_ALL, "max($1)"},
	{OP_NONE},
};

static const UrlRule postgresql_url_rules[] = {
	{"sslmode", NULL, "sslmode", "$1"},
	{"ssl", "false", "sslmode", "prefer"},
	{"sslfactory", "org.postgresql.ssl.NonValidatingFactory", "sslmode",
	 "require"},
	{"sslfactory", NULL, "sslmode", "verify-full"},
	{"ssl", "true", "sslmode", "verify-full"},
	{"connectTimeout", NULL, "connect_timeout", "$1"},
	{NULL},
};

const UrlForm like_postgresql_url = {.rules = postgresql_url_rules};

static const UrlForm postgresql_url = {
	.rules = postgresql_url_rules,
	.aliases = {"postgres", "pgsql"},
	.schema_parameters = {"currentSchema", "schema", "search_path"},
	.schema_setting = "search_path=",
	.bare_name_is_database = true,
};

static const FlawRule postgresql_flaws[] = {
	{FLAW_FINITE_NUMERICS, PRODUCT_VERSION(14, 0, 0)},
	{FLAW_NONE},
};

const Dialect postgresql_dialect = {
	.name = "postgresql",
	.driver = "libpq",
	.default_port = 5432,
	.united_queries = 400,
	.unites_in_order = true,
	.identify = "SELECT pg_catalog.version()",
	.oldest_version = PRODUCT_VERSION(9, 6, 0),
	.oldest_name = "PostgreSQL 9.6",
	.url = &postgresql_url,
	.syntax = &postgresql_syntax,
	.limits = &postgresql_limits,
	.session = &postgresql_session,
	.zones = &postgresql_zones,
	.transactions = &postgresql_transactions,
	.catalog = &postgresql_catalog,
	.sharing = &postgresql_sharing,
	.writes = &postgresql_writes,
	.copy = &postgresql_copy,
	.rules = postgresql_rules,
	.flaws = postgresql_flaws,
	.map_type = map_type,
	.map_column = map_column,
	.shares_function = postgresql_shares_function,
};
