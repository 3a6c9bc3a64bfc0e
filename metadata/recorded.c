/*-------------------------------------------------------------------------
 *
 * recorded.c
 *	  Recording a remote table's metadata in its foreign table's options.
 *
 * Metadata is true only for the names and the address under which it was
 * learned, and ALTER can change any of those without telling us. An import
 * therefore also stores a checksum of them all, the fingerprint. Once that no
 * longer matches, the recorded metadata is ignored and the source is asked.
 * Metadata without a fingerprint was written by hand, and is trusted.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "compat.h"
#include "metadata/describe.h"
#include "options/option.h"
#include "port/pg_crc32c.h"

static const char *const column_fill_names[] = {
	[FILL_DEFAULT] = "default",
	[FILL_IDENTITY] = "identity",
	[FILL_GENERATED] = "generated",
};

/* The words of the option "traits" that stand for a flag of RemoteColumn. */
static const struct
{
	const char *name;
	size_t offset;
} flag_traits[] = {
	{"not null", offsetof(RemoteColumn, not_null)},
	{"key", offsetof(RemoteColumn, key)},
	{"unique", offsetof(RemoteColumn, unique)},
	{"indexed", offsetof(RemoteColumn, indexed)},
};

static bool *
flag_trait(RemoteColumn *column, size_t i)
{
	return (bool *) ((char *) column + flag_traits[i].offset);
}

/*
 * Returns the value of the option "traits" for a column, or NULL if it has
 * none.
 */
static char *
format_traits(RemoteColumn column)
{
	List *words = NIL;

	for (size_t i = 0; i < lengthof(flag_traits); i++)
	{
		if (*flag_trait(&column, i))
			words = lappend(words, pstrdup(flag_traits[i].name));
	}
	if (column.fill != FILL_NULL)
		words = lappend(words, pstrdup(column_fill_names[column.fill]));
	return words != NIL ? join_list(words, ", ") : NULL;
}

static void
parse_trait(RemoteColumn *column, const char *word)
{
	for (size_t i = 0; i < lengthof(flag_traits); i++)
	{
		if (pg_strcasecmp(word, flag_traits[i].name) == 0)
		{
			*flag_trait(column, i) = true;
			return;
		}
	}

	column->fill = column_fill_parse(word);
	if (column->fill == FILL_NULL)
		ereport(
			ERROR, errcode(ERRCODE_FDW_INVALID_ATTRIBUTE_VALUE),
			errmsg("invalid value for option \"%s\": \"%s\"", "traits", word),
			errdetail(
				"The traits are not null, key, unique, indexed, default, identity and generated."));
}

/* Parses the option "traits", which may be NULL. */
static RemoteColumn
parse_traits(const char *text)
{
	RemoteColumn column = {0};

	foreach_ptr(char, word, split_list(text))
		parse_trait(&column, word);
	return column;
}

/* Raises an error if the option "traits" is malformed. */
void
traits_check(const char *text)
{
	(void) parse_traits(text);
}

/*
 * Parses "default", "identity" or "generated". Anything else gives FILL_NULL.
 */
ColumnFill
column_fill_parse(const char *word)
{
	for (ColumnFill fill = FILL_DEFAULT; word && fill <= FILL_GENERATED; fill++)
	{
		if (pg_strcasecmp(word, column_fill_names[fill]) == 0)
			return fill;
	}
	return FILL_NULL;
}

/* Prints a Product.version, as in "10.11.4". */
char *
format_version(int version)
{
	return psprintf("%d.%d.%d", version / 10000, version / 100 % 100,
					version % 100);
}

static char *
format_product(Product product)
{
	const Dialect *dialect = product.dialect;

	return psprintf("%s%s %s", dialect->name,
					dialect->traits ? psprintf("+%d", dialect->traits) : "",
					format_version(product.version));
}

/*
 * Parses the option "product", which is a dialect's name and a version. The
 * name of a variant is followed by its traits, as in "ansi+3 2.1.0".
 */
Product
product_parse(const char *text)
{
	size_t length = strcspn(text, "+ ");
	const Dialect *dialect = dialect_for_scheme(pnstrdup(text, length));

	if (text[length] == '+')
		dialect =
			dialect_variant(dialect, (int) strtol(text + length, NULL, 10));
	return (Product){dialect, dialect_parse_version(text + strcspn(text, " "))};
}

static void
add_to_checksum(pg_crc32c *checksum, const char *text)
{
	if (text == NULL)
		text = "";
	COMP_CRC32C(*checksum, text, strlen(text) + 1);
}

/*
 * Computes the checksum of a table's address and names. Users' databases store
 * it, so the computation must never change.
 */
static char *
fingerprint(const LocalTable *table)
{
	const ServerConfig *server = server_config(table->serverid);
	const char *query = option_text(table->options, "query");
	pg_crc32c checksum;

	INIT_CRC32C(checksum);
	add_to_checksum(&checksum, server->dialect->name);

	/* Version 1.0 reached SQLite through ODBC, and stored that in the sum. */
	add_to_checksum(&checksum, strcmp(server->driver, "sqlite") == 0
								   ? "odbc"
								   : server->driver);
	foreach_ptr(Endpoint, endpoint, server->endpoints)
		add_to_checksum(&checksum,
						psprintf("%s:%d", endpoint->host, endpoint->port));
	add_to_checksum(&checksum, server->dbname);
	add_to_checksum(&checksum, server->jdbc_url ? server->jdbc_url
												: server->odbc_connection);

	add_to_checksum(&checksum, option_text(table->options, "schema_name"));
	add_to_checksum(&checksum, query ? query : remote_table_name(table));
	foreach_ptr(LocalColumn, column, table->columns)
	{
		if (!option_is_set(column->options, "remote_type"))
			continue;
		add_to_checksum(&checksum, remote_column_name(column));
		add_to_checksum(&checksum, option_text(column->options, "remote_type"));
	}
	FIN_CRC32C(checksum);
	return psprintf("%08x", checksum);
}

/*
 * Sets the options in *column that describe its remote column, and keeps all
 * others. The option "key" is left alone unless with_key is true.
 */
void
record_column(LocalColumn *column, const RemoteColumn *remote, bool with_key)
{
	bool has_distinct = remote->distinct != 0 && !remote->unique;
	List *options = list_copy(column->options);

	options = option_set(options, "column_name", remote->name);
	if (with_key)
		options = option_set(options, "key", remote->key ? "true" : NULL);
	options = option_set(options, "remote_type", remote->type);
	options = option_set(options, "collation", remote->collation);
	options = option_set(options, "traits", format_traits(*remote));
	options =
		option_set(options, "stored_as", stored_as_name(remote->stored_as));
	if (remote->contents != NULL)
		options = option_set(options, "contents", remote->contents);
	column->options =
		option_set(options, "n_distinct",
				   has_distinct ? psprintf("%.10g", remote->distinct) : NULL);
}

/*
 * Returns the value of the option row_estimate. An empty table is likely to be
 * filled soon, so it gets none, and the planner will ask the source. A view
 * gets -1, since asking again would not help.
 */
static char *
format_row_estimate(const RemoteTable *remote)
{
	if (remote->rows > 0)
		return psprintf("%.0f", remote->rows);
	return remote->is_view ? "-1" : NULL;
}

/*
 * Sets the options in *table that describe its remote table. The columns must
 * have been recorded first, because the fingerprint covers them.
 */
void
record_table(LocalTable *table, const RemoteTable *remote, Product product)
{
	List *options = list_copy(table->options);

	options = option_set(options, "product", format_product(product));
	options = option_set(options, "row_estimate", format_row_estimate(remote));
	options =
		option_set(options, "rolls_back", remote->rolls_back ? NULL : "false");
	options = option_set(options, "view", remote->is_view ? "true" : NULL);
	options = option_set(options, "unmerged", remote->unmerged ? "true" : NULL);
	options = option_set(options, "locale", remote->locale);
	table->options = option_set(options, "fingerprint", fingerprint(table));
}

/* Returns the value of a column's option stored_as. */
StoredAs
recorded_form(const LocalColumn *column)
{
	if (!option_is_set(column->options, "stored_as"))
		return STORED_UNKNOWN;
	return (StoredAs) (STORED_TEXT + option_int(column->options, "stored_as"));
}

/* Returns what a column's options record, or NULL if they record nothing. */
RemoteColumn *
recorded_column(const LocalColumn *column)
{
	RemoteColumn *remote;

	if (!option_is_set(column->options, "remote_type"))
		return NULL;

	remote = palloc(sizeof(RemoteColumn));
	*remote = parse_traits(option_text(column->options, "traits"));
	remote->name = remote_column_name(column);
	remote->type = option_text(column->options, "remote_type");
	remote->collation = option_text(column->options, "collation");
	remote->stored_as = recorded_form(column);
	remote->contents = option_text(column->options, "contents");
	remote->distinct =
		remote->unique ? -1 : option_real(column->options, "n_distinct");
	return remote;
}

/*
 * Returns true if the server can be this product. The dialect decides how
 * strings are quoted, so a table's owner must not be able to choose it freely.
 */
static bool
product_fits(Product product, const ServerConfig *server)
{
	return listed_dialect(product.dialect) == server->dialect ||
		   (!server->dialect_is_forced &&
			detected_under(product.dialect) == server->dialect);
}

/*
 * Returns what a table's options record. Returns NULL if that is incomplete,
 * or is no longer about the same remote table.
 */
RemoteTable *
recorded_table(const LocalTable *table, Product *product)
{
	List *options = table->options;
	RemoteTable *remote = palloc0(sizeof(RemoteTable));

	if (!option_is_set(options, "product") ||
		(is_imported(table) &&
		 strcmp(option_text(options, "fingerprint"), fingerprint(table)) != 0))
		return NULL;
	*product = product_parse(option_text(options, "product"));
	if (!product_fits(*product, server_config(table->serverid)))
		return NULL;

	foreach_ptr(LocalColumn, column, table->columns)
	{
		remote->columns = lappend(remote->columns, recorded_column(column));
		if (llast(remote->columns) == NULL)
			return NULL;
	}
	remote->schema = option_text(options, "schema_name");
	remote->name = remote_table_name(table);
	remote->rolls_back = option_bool(options, "rolls_back");
	remote->is_view = option_bool(options, "view");
	remote->unmerged = option_bool(options, "unmerged");
	remote->locale = option_text(options, "locale");
	remote->rows = option_is_set(options, "row_estimate")
					   ? option_real(options, "row_estimate")
					   : -1;
	return remote;
}

/* Returns true if an import made the table. */
bool
is_imported(const LocalTable *table)
{
	return option_is_set(table->options, "fingerprint");
}

/*
 * Returns the remote schema that a table was imported from, or NULL for a
 * query or a table that was declared by hand.
 */
char *
imported_from(const LocalTable *table)
{
	return is_imported(table) ? option_text(table->options, "schema_name")
							  : NULL;
}

/*
 * Returns true if the "key" options differ from what an import set, so that
 * the user has chosen the key.
 */
bool
has_declared_key(const LocalTable *table)
{
	foreach_ptr(LocalColumn, column, table->columns)
	{
		bool is_key = option_is_set(column->options, "key") &&
					  option_bool(column->options, "key");

		if (is_key != parse_traits(option_text(column->options, "traits")).key)
			return true;
	}
	return false;
}
