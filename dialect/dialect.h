/*-------------------------------------------------------------------------
 *
 * dialect.h
 *	  Everything that differs between SQL sources, as constant data.
 *
 * Each folder under sources/ fills in a Dialect. No other code asks which
 * dialect it has; it asks what the dialect can do. Types, rules and bans are
 * inherited from the parent, and the nearest entry wins. The other parts are
 * shared by pointing at the same struct.
 *
 * A template is SQL in which $1 to $9 stand for arguments, and $$ for a dollar
 * sign.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_DIALECT_DIALECT_H
#define FEDERATE_DIALECT_DIALECT_H

#include "common/sql_lexer.h"
#include "dialect/catalog.h"
#include "dialect/columns.h"
#include "dialect/copy.h"
#include "dialect/rules.h"
#include "dialect/session.h"
#include "dialect/types.h"
#include "lib/stringinfo.h"
#include "nodes/pg_list.h"

/* This says how a string literal escapes a quote. */
typedef enum StringStyle
{
	STRING_STANDARD, /* a quote is doubled, and a backslash is ordinary */
	STRING_BACKSLASH /* a backslash escapes quotes and itself */
} StringStyle;

/* This says where a source's ORDER BY puts NULL by default. */
typedef enum NullOrder
{
	NULLS_SORT_LOW,
	NULLS_SORT_HIGH,
	NULLS_SORT_UNKNOWN
} NullOrder;

/* The bits of Syntax.features say what a source can do. */
typedef enum Feature
{
	FEATURE_BOOLEAN_VALUES = 1 << 0, /* a condition is a value, and back */
	FEATURE_NULLS_CLAUSE = 1 << 1,	 /* ORDER BY ... NULLS FIRST */
	FEATURE_JOIN = 1 << 2,			 /* inner and left joins */
	FEATURE_FULL_JOIN = 1 << 3,
	FEATURE_NESTED_JOIN = 1 << 4, /* a join as the right side of another */
	FEATURE_SUBQUERY = 1 << 5,	  /* in FROM, and uncorrelated elsewhere */
	FEATURE_CORRELATION = 1 << 6, /* correlated EXISTS, IN and scalars */
	FEATURE_WINDOW = 1 << 7,
	FEATURE_GROUP_BY = 1 << 8, /* on expressions, with HAVING */
	FEATURE_ROW_IN = 1 << 9,   /* (a, b) IN ((1, 2), (3, 4)) */

	/*
	 * The source is PostgreSQL, so built-in types and immutable functions,
	 * operators and aggregates are sent as themselves, without rules.
	 */
	FEATURE_BUILTINS = 1 << 10,

	/* A column whose type has changed gives errors, never coerced values. */
	FEATURE_STRICT_TYPES = 1 << 11,

	/* It stores nothing that the corresponding local type cannot hold. */
	FEATURE_VALID_VALUES = 1 << 12,

	/* Integer arithmetic that overflows is an error. */
	FEATURE_OVERFLOW_ERRORS = 1 << 13,

	/* Its floats may be NaN or infinite, and it reads those names. */
	FEATURE_NONFINITE_FLOATS = 1 << 14,

	/* The same holds for its dates and timestamps too. */
	FEATURE_NONFINITE = 1 << 15,

	/* It runs a WITH query only once, however often that is read. */
	FEATURE_SHARED_WITH = 1 << 16,
} Feature;

/*
 * The bits of Syntax.quirks say where a source departs from standard SQL in
 * something that it can do, so that the deparser has to work around it.
 */
typedef enum Quirk
{
	/* OFFSET needs an ORDER BY. */
	QUIRK_ORDERED_OFFSET = 1 << 0,

	/* The empty string is NULL, so no stored text or binary string is empty. */
	QUIRK_EMPTY_IS_NULL = 1 << 1,

	/* A literal beyond ASCII has a type that CASE and IN cannot mix with others. */
	QUIRK_NATIONAL_LITERALS = 1 << 2,

	/* Its lag, lead, first_value and last_value are missing or differ. */
	QUIRK_NO_VALUE_WINDOWS = 1 << 3,

	/* A RANGE frame, which is the default, cannot be ordered by text. */
	QUIRK_NO_TEXT_RANGES = 1 << 4,

	/* A frame that is spelled out must count ROWS. */
	QUIRK_ROW_FRAMES_ONLY = 1 << 5,

	/* An outer join needs a condition that names both of its sides. */
	QUIRK_TWO_SIDED_ON = 1 << 6,

	/* IN and EXISTS may misread a subquery unless they are a whole condition. */
	QUIRK_SEMI_JOINS_ONLY = 1 << 7,

	/* It runs a correlated subquery only if it can turn that into a join. */
	QUIRK_SUBQUERIES_AS_JOINS = 1 << 8,

	/* In a subquery, ORDER BY, GROUP BY and OVER cannot see the outer query. */
	QUIRK_NO_OUTER_KEYS = 1 << 9,

	/*
	 * AND, OR and IN may confuse false with NULL, and NOT IN may be true for it.
	 * IN may fail on a decimal that may be NULL, and on the literal NULL.
	 */
	QUIRK_TWO_VALUED = 1 << 10,

	/*
	 * We cannot know how it reads a string literal.  A string is printed as
	 * {? 'text'}, only where it is compared with a column, and becomes a
	 * parameter when the statement is sent; see extract_parameters.
	 */
	QUIRK_STRING_PARAMETERS = 1 << 11,

	/* It has no schemas, so ONLY_SCHEMA is left out of a table's name. */
	QUIRK_NO_SCHEMAS = 1 << 12,

	/* It is sent only SELECT columns FROM table, without an alias. */
	QUIRK_ONLY_SCANS = 1 << 13,

	/* It prepares only some statements, so parameters go as literals. */
	QUIRK_NO_PARAMETERS = 1 << 14,
} Quirk;

/* These are the faults and gaps that a product's early releases have. */
typedef enum Flaw
{
	FLAW_NONE,

	/* A sort takes an empty string for NULL. */
	FLAW_SORTS_EMPTY_AS_NULL,

	/* In an outer join, an empty string equals NULL. */
	FLAW_JOINS_EMPTY_WITH_NULL,

	/* An ON clause in a subquery cannot see the outer query's columns. */
	FLAW_ON_HIDES_OUTER_COLUMNS,

	/* A query's ORDER BY cannot compute a window function, or misorders it. */
	FLAW_ORDER_BY_WINDOW,
	/* A query's ORDER BY cannot always compute an aggregate. */
	FLAW_ORDER_BY_AGGREGATE,
	/* A query's ORDER BY sees only the names in the select list. */
	FLAW_ORDER_BY_INPUTS,
	/* HAVING is an error without GROUP BY. */
	FLAW_HAVING_NEEDS_GROUP_BY,
	/* A sum of floats that begins with NULL takes in a value of another group. */
	FLAW_SUMS_STRAY_FLOATS,
	/* The type numeric has no infinities. */
	FLAW_FINITE_NUMERICS
} Flaw;

/* A FlawRule gives the first Product.version that is known to lack a flaw. */
typedef struct FlawRule
{
	Flaw flaw;
	int fixed_in;
} FlawRule;

#define NEVER_FIXED PG_INT32_MAX

/* Syntax says how a source's SQL is spelled, and which clauses it has. */
typedef struct Syntax
{
	int features; /* Feature bits */
	int quirks;	  /* Quirk bits */
	int lexical;  /* LEX_ bits beyond what syntax_lexicon derives */

	/*
	 * These quote an identifier. Inside it, the closing quote is doubled. They
	 * are zero for a source that has no quotes.
	 */
	char quote_open;
	char quote_close;

	/* If this is set, a backslash escapes that quote and itself instead. */
	bool escapes_in_names;
	StringStyle strings;
	const char *string_prefix; /* such as N */

	/* This replaces the above where quoting takes more than a style. */
	void (*append_string)(StringInfo sql, const char *text);

	/* This replaces OP_LITERAL for a source that misreads decimal floats. */
	void (*append_float)(StringInfo sql, double value);

	/*
	 * This replaces OP_LITERAL unless it returns NULL. The scale is the
	 * column's.
	 */
	char *(*special_literal)(ValueClass class, int scale, const char *text);

	const char *like_specials; /* NULL means "%_" */
	char like_escape;		   /* zero means "!" */
	NullOrder null_order;

	/*
	 * $1 is the count, never 0, and $2 the offset.  NULL where there is no
	 * such form.  "top" follows SELECT and is used where "limit" is NULL.
	 */
	const char *limit;
	const char *top;
	const char *offset;
	const char *limit_offset;

	/*
	 * These clauses lock rows. The first two follow the query, and the last
	 * follows the table's alias.
	 */
	const char *for_update;
	const char *for_share;
	const char *table_for_update;

	const char *random; /* uniform in [0, 1), anew for each row */

	/* This follows the alias of an unmerged table, to read it as merged. */
	const char *final;
} Syntax;

/*
 * Limits holds the sizes that a source can handle. Zero means no limit, except
 * where noted.
 */
typedef struct Limits
{
	int list_items;		 /* in one IN list */
	int statement_bytes; /* what the source takes with default settings */
	int string_bytes;	 /* of one literal */
	int computed_size;	 /* longer computed text may silently be NULL */
	int terms;			 /* of an AND or an OR */
	int joined_tables;
	int nesting;		/* of expressions and subqueries; zero for the usual */
	int sort_key_size;	/* longer values sort and group by a prefix */
	int decimal_digits; /* zero: no decimal arithmetic is exact */
	int decimal_scale;
	int short_digits; /* longer decimals wrap without OP_LONG_DECIMAL */

	/* Up to this scale, a product that is too long fails and is not rounded. */
	int product_scale;

	/* Decimals are compared in one type, and rounded if they do not fit it. */
	bool rounds_comparisons;

	int summed_digits;	 /* a sum of longer decimals may overflow in silence */
	int fraction_digits; /* of a second, in a literal; zero means none */
	int first_year;		 /* of dates and timestamps */
	int last_year;
	bool any_year; /* it has days BC and beyond 9999, as ISO 8601 names them */
	int interval_hours; /* every interval is shorter than this */
	bool normal_floats; /* a subnormal literal may be read as zero */
	bool calendar_gap;	/* October 5 to 14, 1582 are read as October 15 */

	/* A search for a character from U+E000 up may skip rows that have it. */
	bool misses_high_characters;
} Limits;

/*
 * These bits say what OP_LOOSE_EQUAL may fail to find in a column, or raise an
 * error for.
 */
#define GAP_COLUMNS	  0x01 /* the text of another column */
#define GAP_BACKSLASH 0x02 /* a literal with a backslash */
#define GAP_NON_ASCII 0x04 /* a literal with a character beyond ASCII */

/*
 * A UrlRule translates one parameter of a vendor's JDBC URLs to a server
 * option.  Where several rules match and give the same option, the first in the
 * table wins, as it does in the vendor's driver.  Words between the scheme and
 * the hosts, such as "https", count as values of the parameter "protocol".
 *
 * A TLS setting becomes the sslmode that checks what the Java driver would.
 * Where that driver would fall back to plain text although the URL asks for
 * TLS, we do not.
 */
typedef struct UrlRule
{
	/* The parameter's name matches in any case. */
	const char *parameter;

	/* NULL matches every value, and a Boolean matches its synonyms. */
	const char *value;

	/* This option is set, unless it is empty.  NULL refuses the parameter. */
	const char *option;

	/* The option's value, where $1 is the parameter's; or the refusal's hint. */
	const char *setting;
} UrlRule;

/* A UrlForm says how a vendor's URLs differ from ours. */
typedef struct UrlForm
{
	/* These schemes mean the dialect too, beside its name. */
	const char *aliases[2];

	/* The table ends with a zeroed entry, and may be NULL. */
	const UrlRule *rules;

	/* These parameters name the default schema.  They match in any case. */
	const char *schema_parameters[3];

	/* This text precedes that schema where the parameter "options" sets it. */
	const char *schema_setting;

	/* A semicolon separates hosts, and does not start the parameters. */
	bool semicolon_separates_hosts;

	/* A colon after the database starts the parameters. */
	bool colon_starts_parameters;

	/* "scheme:name", without slashes, names a database. */
	bool bare_name_is_database;

	/* The URL may have "user/password@" and "host:port:database". */
	bool has_connect_descriptor;

	/* A host may be "host\instance", and then a port overrides the instance. */
	bool host_may_name_instance;
} UrlForm;

/* A Dialect is all that is known of one product. */
struct Dialect
{
	const char *name; /* also the URL scheme */
	const Dialect *parent;
	const char *driver; /* the module federate_fdw_<driver> */
	int default_port;
	int windows_since;	  /* the first Product.version with FEATURE_WINDOW */
	int startup_cost;	  /* of scheduling a statement on a cluster */
	int default_tls_port; /* where TLS has a port of its own */
	bool lacks_hash_join; /* a join without an index compares all pairs */
	bool prefers_in;	  /* it plans IN (SELECT ...) better than EXISTS */
	bool is_file;		  /* the database is a path on the PostgreSQL host */

	/*
	 * A UNION ALL may have this many like queries, each with a LIMIT, and keeps
	 * their values.  It is 0 where that is not known.
	 */
	int united_queries;

	/* Those may just stand in parentheses, and the rows of each keep their order. */
	bool unites_in_order;

	/*
	 * These hints follow SELECT: the first in a statement with a subquery in a
	 * condition, and the second in the subquery of an IN that needs to run
	 * only once.
	 */
	const char *subqueries_hint;
	const char *lone_in_hint;

	/*
	 * This is an inner join that reads its left side first.  It is set for a
	 * source that orders joins without regard to LIMIT.
	 */
	const char *ordered_join;

	/*
	 * A server whose URL names the parent has this dialect if its description
	 * holds product_word in any case, or else if is_product accepts that.  The
	 * description is Link.product, and then the answer to the parent's identify
	 * query, which is asked only if no dialect was found.
	 */
	const char *product_word;
	bool (*is_product)(const char *description);
	const char *identify;

	/* Its URLs are also used for whatever the parent's would reach. */
	bool shares_scheme;

	/*
	 * It speaks this product's protocol, and is something else.  It is detected
	 * as if this were its parent; see also Link.is_lookalike.
	 */
	const Dialect *imitates;

	/* An older Product.version is refused, with this name for the oldest. */
	int oldest_version;
	const char *oldest_name;

	/*
	 * For a source that only its driver can describe, this returns the variant
	 * of the dialect for some SourceTrait bits.  A variant has the same name,
	 * has those bits in "traits", and is not in all_dialects but for its parent.
	 */
	const Dialect *(*variant)(int traits);
	int traits;

	const UrlForm *url; /* NULL if its URLs have only our own form */
	const Syntax *syntax;
	const Limits *limits;
	const SessionRules *session;
	const ZoneRules *zones; /* NULL if a session's zone cannot be set */
	const TransactionRules *transactions; /* may be NULL */
	const CatalogQueries *catalog;
	const SharingRules *sharing;	 /* NULL if no snapshot can be shared */
	const struct WriteRules *writes; /* NULL for a source that is only read */
	const CopyRules *copy;			 /* may be NULL */

	/* Each table ends with a zeroed entry, and may be NULL. */
	const TypeRule *types;
	const Rule *rules;
	const Ban *blacklist;
	const FlawRule *flaws;

	/*
	 * This is tried before the type table, for types that no table can list.
	 */
	bool (*map_type)(const RemoteType *remote, MappedType *mapped);

	/* This adjusts the mapping of a column to how its values are stored. */
	void (*map_column)(const ColumnStorage *column, MappedType *mapped);
	const LooseTyping *loose_typing; /* NULL if columns keep to their types */

	/*
	 * With FEATURE_BUILTINS, this returns true if a built-in function does at
	 * that version of the source what it does here.
	 */
	bool (*shares_function)(Oid function, int version);

	/*
	 * This returns the template that lets a literal with characters beyond
	 * ASCII be compared with a bare column of this collation, or NULL if it
	 * needs none.
	 */
	const char *(*fit_literal)(const char *collation);

	/*
	 * This returns the template under which a literal equals the values of a
	 * bare column that differ from it only in case, as far as spelling.c relies
	 * on that. It returns NULL if an index of this collation cannot find them.
	 */
	const char *(*caseless_literal)(const char *collation);

	/*
	 * This returns the GAP_ bits of a text column with this collation, which
	 * is NULL if unknown. Without the function there are none.
	 */
	int (*bare_gaps)(const char *collation);

	/*
	 * This returns true if OP_LOOSE_LIKE holds under the collation. Without
	 * the function it holds under all.
	 */
	bool (*finds_prefixes)(const char *collation);

	/*
	 * If a query has failed with this code for lack of memory to sort in, this
	 * returns it in a form that gets more with each retry. Otherwise it
	 * returns NULL.
	 */
	char *(*with_sort_memory)(const char *sql, int code, int retries);
};

/* Returns the member of all_dialects that a dialect is, or is a variant of. */
static inline const Dialect *
listed_dialect(const Dialect *dialect)
{
	return dialect->traits != 0 ? dialect->parent : dialect;
}

/* Returns the dialect under whose URLs this one may be detected, or NULL. */
static inline const Dialect *
detected_under(const Dialect *dialect)
{
	if (dialect->product_word == NULL)
		return NULL;
	return dialect->imitates != NULL ? dialect->imitates : dialect->parent;
}

/* A Product is what a server turned out to be when we connected to it. */
typedef struct Product
{
	const Dialect *dialect;
	int version; /* see PRODUCT_VERSION; 0 if unknown */
} Product;

#define PRODUCT_VERSION(major, minor, patch) \
	((major) *10000 + (minor) *100 + (patch))

/* sources/registry.c defines this list, which ends with NULL. */
extern const Dialect *const all_dialects[];

/* dialect.c */
extern const Dialect *dialect_by_name(const char *name);
extern const Dialect *dialect_by_scheme(const char *scheme);
extern const Dialect *dialect_detect(const Dialect *named,
									 const char *description);
extern bool has_flaw(Product product, Flaw flaw);
extern const Dialect *dialect_variant(const Dialect *dialect, int traits);
extern int dialect_parse_version(const char *description);
extern const Rule *dialect_rule(Product product, Operation operation,
								ValueClass class, const char **ban_reason);
extern char *parse_time_zone(const char *text);
extern char *time_zone_command(const Dialect *dialect, const char *zone,
							   bool is_pooled);
extern char *format_zone_offset(long seconds);

/* types.c */
extern MappedType dialect_map_type(const Dialect *dialect,
								   const char *spelling);
extern ValueClass class_of_type(Oid type);

/* quote.c: these append text in whatever encoding they are given */
extern void append_identifier(StringInfo sql, const Dialect *dialect,
							  const char *name);
extern void append_table_name(StringInfo sql, const Dialect *dialect,
							  const char *schema, const char *table);
extern char *extract_parameters(const Dialect *dialect, const char *sql,
								List **strings);
extern void append_string(StringInfo sql, const Dialect *dialect,
						  const char *text);
extern char *quoted_identifier(const Dialect *dialect, const char *name);
extern char *quoted_table_name(const Dialect *dialect, const char *schema,
							   const char *table);
extern char *quoted_string(const Dialect *dialect, const char *text);
extern void append_template(StringInfo sql, const char *template, int nargs,
							const char *const *args);
extern char *fill_template(const char *template, const char *first,
						   const char *second);
extern char *finish_text(StringInfo text);

/* Returns true if the dialect has any of these features. */
static inline bool
dialect_has(const Dialect *dialect, int features)
{
	return (dialect->syntax->features & features) != 0;
}

/* Returns true if the dialect has this quirk. */
static inline bool
has_quirk(const Dialect *dialect, Quirk quirk)
{
	return (dialect->syntax->quirks & quirk) != 0;
}

/* Returns the LEX_ bits with which to scan SQL of this syntax. */
static inline int
syntax_lexicon(const Syntax *syntax)
{
	return syntax->lexical |
		   (syntax->strings == STRING_BACKSLASH ? LEX_BACKSLASH_STRINGS : 0) |
		   (syntax->escapes_in_names ? LEX_BACKSLASH_NAMES : 0) |
		   (syntax->quote_open == '`' ? LEX_BACKTICK_NAMES : 0) |
		   (syntax->quote_open == '[' ? LEX_BRACKET_NAMES : 0);
}

/* Returns the dialect's TransactionRules, which are all NULL if it has none. */
static inline const TransactionRules *
dialect_transactions(const Dialect *dialect)
{
	static const TransactionRules none = {0};

	return dialect->transactions != NULL ? dialect->transactions : &none;
}

/* Returns NULL unless the source deals in wall times. */
static inline const WallClockRules *
wall_clock_of(const Dialect *dialect)
{
	return dialect->zones != NULL ? dialect->zones->wall_clock : NULL;
}

/* Returns true if the source's expressions of this class are Unix times. */
static inline bool
is_unix_time(const Dialect *dialect, ValueClass class)
{
	return class == CLASS_TIMESTAMPTZ && wall_clock_of(dialect) != NULL;
}

#endif /* FEDERATE_DIALECT_DIALECT_H */
